#include "tools/convert/core/catalogue.h"

#include "tools/convert/core/roles.h"
#include "tools/convert/unify/registry.h"
#include "tools/otf2/vocabulary.h"
#include "tools/spool/reader.h"

/* Ids are dense, so a damaged one must not make the array huge. */
enum {
	LONGEST_ID_GAP = 1 << 16
};

struct module_entry {
	struct module *module;
	char *path;
	uint64_t start, end;
	enum code_origin origin;
	bool instrumented;
};

struct region_entry {
	bool function, throttled, excluded;
	place_t address;
	struct call_definition *call;
	const char *description; /* Within `call`. */
	OTF2_RegionRef ref;
	const void *symbol;
};

static void free_module_entry(void *entry)
{
	g_free(((struct module_entry *)entry)->path);
	g_free(entry);
}

static void free_region_entry(void *entry)
{
	g_free(((struct region_entry *)entry)->call);
	g_free(entry);
}

struct catalogue *catalogue_new(void)
{
	struct catalogue *catalogue = g_new0(struct catalogue, 1);

	catalogue->points = g_array_new(FALSE, TRUE, sizeof(struct point_entry));
	catalogue->point_definitions = g_array_new(FALSE, FALSE, sizeof(struct point_definition));
	catalogue->modules = g_hash_table_new_full(NULL, NULL, NULL, free_module_entry);
	catalogue->regions = g_hash_table_new_full(NULL, NULL, NULL, free_region_entry);
	catalogue->throttled_regions = g_hash_table_new(NULL, NULL);
	catalogue->script_places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	catalogue->mpi_streams = g_hash_table_new(NULL, NULL);
	return catalogue;
}

void catalogue_free(struct catalogue *catalogue)
{
	g_array_unref(catalogue->points);
	g_clear_pointer(&catalogue->point_definitions, g_array_unref);
	g_hash_table_unref(catalogue->modules);
	g_hash_table_unref(catalogue->regions);
	g_hash_table_unref(catalogue->throttled_regions);
	g_hash_table_unref(catalogue->script_places);
	g_hash_table_unref(catalogue->mpi_streams);
	g_free(catalogue);
}

static void *by_id(GHashTable *table, uint32_t id)
{
	return g_hash_table_lookup(table, GUINT_TO_POINTER(id));
}

static struct module_entry *module_of(const struct process *process, place_t place)
{
	return by_id(process->catalogue->modules, place_module(place));
}

struct module *catalogue_module(const struct process *process, place_t place)
{
	const struct module_entry *entry = module_of(process, place);

	return entry ? entry->module : NULL;
}

void catalogue_add_script_place(struct catalogue *catalogue, uint32_t id, struct script_place place)
{
	g_hash_table_insert(catalogue->script_places, GUINT_TO_POINTER(id),
			    g_memdup(&place, sizeof place));
}

struct script_place *catalogue_script_place(const struct catalogue *catalogue, place_t place)
{
	return place_module(place) == MODULE_OF_SCRIPTS
		       ? by_id(catalogue->script_places, (uint32_t)place_address(place))
		       : NULL;
}

const char *catalogue_module_path(const struct process *process, place_t place)
{
	const struct script_place *script = catalogue_script_place(process->catalogue, place);
	const struct module_entry *entry = module_of(process, place);

	return script && script->library ? script->library : entry ? entry->path : "";
}

enum code_origin catalogue_origin(const struct process *process, place_t place)
{
	const struct script_place *script = catalogue_script_place(process->catalogue, place);
	const struct module_entry *entry = module_of(process, place);

	if (script)
		return script->library ? code_origin_of_module(script->library) : CODE_OWN;
	return entry ? entry->origin : CODE_INSTALLED;
}

/* Only a program that is linked at fixed addresses lies in the lowest 4 GiB. */
place_t catalogue_place_at(const struct process *process, uint64_t address)
{
	const struct module_entry *entry;
	GHashTableIter modules;

	g_hash_table_iter_init(&modules, process->catalogue->modules);
	for (void *id; g_hash_table_iter_next(&modules, &id, (void **)&entry);)
		if (address >= entry->start && address < entry->end)
			return place_make(GPOINTER_TO_UINT(id),
					  address - (entry->start > UINT32_MAX ? entry->start : 0));
	return place_make(0, address);
}

static void define_module(struct process *process, const struct record *record)
{
	const struct module_definition *definition = record_as(record, struct module_definition);

	if (!definition || !definition->id)
		return;

	struct module_entry *entry = g_new0(struct module_entry, 1);
	entry->path = g_strdup(record_text(record, sizeof *definition));
	entry->start = definition->start;
	entry->end = definition->end;
	entry->origin = code_origin_of_module(entry->path);
	entry->module = symbols_module(process->conversion->symbols, entry->path, definition);
	g_hash_table_insert(process->catalogue->modules, GUINT_TO_POINTER(definition->id), entry);
}

static struct region_entry *add_region(struct catalogue *catalogue, uint32_t id)
{
	struct region_entry *region = g_new0(struct region_entry, 1);

	region->ref = OTF2_UNDEFINED_REGION;
	g_hash_table_insert(catalogue->regions, GUINT_TO_POINTER(id), region);
	return region;
}

static void define_function(struct process *process, const struct record *record)
{
	const struct function_definition *function = record_as(record, struct function_definition);

	if (!function)
		return;

	struct region_entry *region = add_region(process->catalogue, function->region);
	struct module_entry *module = module_of(process, function->address);
	region->function = true;
	region->address = function->address;
	if (module)
		module->instrumented = true;
}

static void define_call(struct catalogue *catalogue, const struct record *record)
{
	const struct call_definition *call = record_as(record, struct call_definition);

	if (!call)
		return;

	struct region_entry *region = add_region(catalogue, call->region);
	region->call = memcpy(g_malloc0(record->size + 2), call, record->size);
	region->description = region->call->name + strlen(region->call->name) + 1;
}

static void define_throttle(struct catalogue *catalogue, const struct record *record)
{
	const struct throttle_definition *throttle = record_as(record, struct throttle_definition);
	struct region_entry *region = throttle ? by_id(catalogue->regions, throttle->region) : NULL;

	if (!region)
		return;
	region->throttled = true;
	g_hash_table_insert(catalogue->throttled_regions, GUINT_TO_POINTER(throttle->counter),
			    GUINT_TO_POINTER(throttle->region));
}

/* A pause names every interface, and an option only some. */
static void define_partial(struct catalogue *catalogue, uint32_t interfaces)
{
	catalogue->partial |= interfaces;
	catalogue->has_unrecorded_mpi_calls |= (interfaces & INTERFACE_MPI) != 0;
	if (interfaces != UINT32_MAX)
		catalogue->left_out |= interfaces;
}

void catalogue_define(struct process *process, const struct record *record)
{
	struct catalogue *catalogue = process->catalogue;

	if (record->kind == DEFINE_MODULE)
		define_module(process, record);
	else if (record->kind == DEFINE_FUNCTION)
		define_function(process, record);
	else if (record->kind == DEFINE_CALL)
		define_call(catalogue, record);
	else if (record->kind == DEFINE_THROTTLE)
		define_throttle(catalogue, record);
	else if (record->kind == DEFINE_POINT && record_as(record, struct point_definition))
		g_array_append_vals(catalogue->point_definitions, record->payload, 1);
	else if (record->kind == DEFINE_PARTIAL && record_as(record, uint32_t))
		define_partial(catalogue, *(const uint32_t *)record->payload);
	else if (record->kind == DEFINE_LIBRARIES_READY && record_as(record, uint64_t))
		catalogue->libraries_ready = *(const uint64_t *)record->payload;
	else if (record->kind == DEFINE_MPI_THREAD && record_as(record, uint32_t))
		g_hash_table_add(catalogue->mpi_streams,
				 GUINT_TO_POINTER(*(const uint32_t *)record->payload));
	else if (record->kind == DEFINE_NOTE && *record_text(record, 0))
		process_note(process, "%s", record_text(record, 0));
}

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static bool is_excluded(const struct process *process, uint32_t interface,
			const struct region_description *region)
{
	const struct selection_rules *rules = &process->conversion->request->rules;
	bool has_name_rules =
		rules->filter && (interface & (INTERFACE_FUNCTIONS | INTERFACE_ANNOTATIONS));

	return (interface & rules->skipped_interfaces) ||
	       (has_name_rules &&
		filter_excludes(rules->filter, region->name, region->canonical_name, region->file));
}

static void register_region(const struct process *process, struct region_entry *region,
			    uint32_t interface, struct region_description description)
{
	region->excluded = is_excluded(process, interface, &description);
	if (!region->excluded)
		region->ref = registry_region(process->conversion->registry, description);
}

static void name_function(struct process *process, struct region_entry *region, bool is_patched)
{
	struct source_place place = process_describe(process, region->address, SOURCE_LINE);
	const struct module_entry *module = module_of(process, region->address);
	const char *trouble =
		module ? symbols_trouble(process->conversion->symbols, module->module) : NULL;

	if (trouble)
		process_note(process, "%s %s, so its functions are named by offset", module->path,
			     trouble);
	region->symbol = place.symbol;
	register_region(
		process, region, INTERFACE_FUNCTIONS,
		(struct region_description){ .name = place.name,
					     .canonical_name = place.linker_name,
					     .description = is_patched ? DESCRIPTION_PATCHED : NULL,
					     .file = place.file,
					     .line = place.line,
					     .role = OTF2_REGION_ROLE_FUNCTION,
					     .paradigm = OTF2_PARADIGM_COMPILER });
}

static void name_call(const struct process *process, struct region_entry *region, place_t site)
{
	const struct call_definition *call = region->call;
	struct region_description description = describe_call(call);
	g_autofree char *name = NULL;

	description.description = region->description;
	if (call->flags & CALL_NAMED_BY_SITE) {
		struct source_place place = process_describe(process, site, SOURCE_OWN_LINE);

		name = place.file ? g_strdup_printf("%s @%s:%u", call->name, base_name(place.file),
						    place.line)
				  : g_strdup_printf("%s @%s", call->name, place.name);
		description.name = name;
		description.description = place.name;
		description.file = place.file ?: description.file;
		description.line = place.line;
	}
	register_region(process, region, call->interface, description);
}

OTF2_StringRef catalogue_site_text(const struct process *process, struct source_place place)
{
	g_autofree char *text = place.file ? g_strdup_printf("%s at %s:%u", place.name,
							     base_name(place.file), place.line)
					   : NULL;

	return registry_string(process->conversion->registry, text ?: place.name, NULL);
}

/* A runtime's lines are not worth its debug file. */
struct call_site catalogue_site(const struct process *process, place_t place)
{
	struct call_site site = { .origin = place_module(place) ? catalogue_origin(process, place)
								: CODE_RUNTIME };

	site.place = process_describe(process, place,
				      site.origin == CODE_RUNTIME ? SOURCE_NAME : SOURCE_OWN_LINE);
	if (site.place.file && code_is_system_header(site.place.file))
		site.origin = CODE_RUNTIME;
	return site;
}

/* A return address belongs to the instruction after the call, and perhaps to the next line. */
static struct source_place describe_return(const struct process *process, place_t address,
					   enum source_detail detail)
{
	return process_describe(process, address - 1, detail);
}

static void place_function(const struct process *process, const struct region_entry *region,
			   const struct point_definition *definition, struct point_entry *point)
{
	if (!definition->hook || !definition->site)
		return;

	struct source_place site = describe_return(process, definition->hook, SOURCE_NAME);
	const struct module_entry *module = module_of(process, definition->site);

	point->host = site.symbol;
	/* An inlined function is given its host's return address. Lines in other libraries are not
	 * worth their debug files: main() is called from libc. */
	if (point->host == region->symbol)
		site = describe_return(process, definition->site,
				       module && module->instrumented ? SOURCE_LINE : SOURCE_NAME);
	point->site = catalogue_site_text(process, site);
	if (symbols_from_clang(process->conversion->symbols,
			       catalogue_module(process, region->address)))
		point->caller = site.symbol;
}

static struct point_entry resolve_point(struct process *process, struct region_entry *region,
					const struct point_definition *definition)
{
	bool named_by_site = region->call && (region->call->flags & CALL_NAMED_BY_SITE);

	if (named_by_site || (region->ref == OTF2_UNDEFINED_REGION && !region->excluded)) {
		if (!region->call)
			name_function(process, region, definition->hook == region->address + 1);
		else
			name_call(process, region, definition->site);
	}

	struct point_entry point = { .region = region->ref,
				     .defined = true,
				     .excluded = region->excluded,
				     .function = region->function };
	if (point.excluded)
		return point;
	if (region->function) {
		place_function(process, region, definition, &point);
	} else if (definition->site) {
		struct call_site site = catalogue_site(process, definition->site - !named_by_site);

		/* Of a native site, only the user's own source says more than a line of the script.
		 */
		if (definition->hook && !(site.origin == CODE_OWN && site.place.file))
			site = catalogue_site(process, definition->hook);
		point.site = catalogue_site_text(process, site.place);
		point.instruction = (uint32_t)(definition->site - 1);
		point.site_origin = named_by_site ? CODE_OWN : site.origin;
	}
	return point;
}

/* A caller shows which frames are gone only if each of its own calls has a frame. */
static void drop_unsure_callers(const struct process *process)
{
	struct catalogue *catalogue = process->catalogue;
	g_autoptr(GHashTable) always_recorded = g_hash_table_new(NULL, NULL);
	GHashTableIter regions;

	g_hash_table_iter_init(&regions, catalogue->regions);
	for (struct region_entry *region; g_hash_table_iter_next(&regions, NULL, (void **)&region);)
		if (region->symbol && !region->throttled && !region->excluded)
			g_hash_table_add(always_recorded, (void *)region->symbol);
	for (guint id = 0; id < catalogue->points->len; id++) {
		struct point_entry *point =
			&g_array_index(catalogue->points, struct point_entry, id);

		if ((catalogue->partial & INTERFACE_FUNCTIONS) ||
		    !g_hash_table_contains(always_recorded, point->caller))
			point->caller = NULL;
	}
}

void catalogue_resolve(struct process *process)
{
	struct catalogue *catalogue = process->catalogue;
	g_autoptr(GArray) definitions = g_steal_pointer(&catalogue->point_definitions);

	for (guint i = 0; i < definitions->len; i++) {
		const struct point_definition *definition =
			&g_array_index(definitions, struct point_definition, i);
		struct region_entry *region = by_id(catalogue->regions, definition->region);

		if (!region || definition->id > i + LONGEST_ID_GAP) {
			spool_mark_damaged(process->spool, "has a broken definition");
			continue;
		}
		if (definition->id >= catalogue->points->len)
			g_array_set_size(catalogue->points, definition->id + 1);
		g_array_index(catalogue->points, struct point_entry, definition->id) =
			resolve_point(process, region, definition);
	}
	drop_unsure_callers(process);
}

OTF2_RegionRef catalogue_counted_region(const struct process *process, uint32_t counter)
{
	const struct catalogue *catalogue = process->catalogue;
	uint32_t id = GPOINTER_TO_UINT(by_id(catalogue->throttled_regions, counter));
	const struct region_entry *region = id ? by_id(catalogue->regions, id) : NULL;

	return region ? region->ref : OTF2_UNDEFINED_REGION;
}

char *process_name_variable(const struct process *process, place_t place)
{
	struct source_place found = { 0 };

	if (place_module(place))
		found = process_describe(process, place, SOURCE_NAME);
	if (found.symbol && found.offset)
		return g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", found.name, found.offset);
	return found.symbol ? g_strdup(found.name) : NULL;
}

struct source_place process_describe(const struct process *process, place_t place,
				     enum source_detail detail)
{
	const struct script_place *script = catalogue_script_place(process->catalogue, place);

	if (script)
		return (struct source_place){ script->name, .file = script->file,
					      .line = script->line };
	return symbols_describe(process->conversion->symbols, catalogue_module(process, place),
				place_address(place), detail);
}
