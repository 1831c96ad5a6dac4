/* Reads the global definitions. What refers to something undefined gets a stand-in or is skipped.
 */
#include "tools/common/vocabulary.h"
#include "tools/read/input.h"

#include <math.h>
#include <string.h>

/* Its region may be defined later. */
struct unresolved_count {
	struct location *location;
	OTF2_RegionRef region;
	uint64_t calls;
};

struct loader {
	struct trace *trace;
	struct input *input;
	struct group_definitions *groups;
	GHashTable *regions;
	GHashTable *creators; /* Process to the id of its parent, which may be defined later. */
	GArray *counts;       /* struct unresolved_count */
};

#define DONE OTF2_CALLBACK_SUCCESS

static const char *string_of(const struct loader *loader, OTF2_StringRef id)
{
	return input_string(loader->input, id);
}

/* For definitions of which only the name matters. */
static OTF2_CallbackCode define_name(struct loader *loader, enum id_kind kind, uint32_t id,
				     OTF2_StringRef name)
{
	input_define(loader->input, kind, id, (void *)string_of(loader, name));
	return DONE;
}

static const char *name_of(const struct loader *loader, enum id_kind kind, uint32_t id,
			   const char *otherwise)
{
	const char *name = input_find(loader->input, kind, id);

	return name && *name ? name : otherwise;
}

static OTF2_CallbackCode on_clock(void *data, uint64_t resolution, uint64_t offset, uint64_t length,
				  uint64_t date)
{
	struct loader *loader = data;
	struct input *input = loader->input;

	if (resolution)
		input->nanoseconds_per_tick = NANOSECONDS_PER_SECOND / (double)resolution;
	input->first_tick = offset;
	loader->trace->duration = llround((double)length * input->nanoseconds_per_tick);
	return DONE;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef id, const char *text)
{
	struct input *input = ((struct loader *)data)->input;

	input_define(input, IDS_STRING, id, g_string_chunk_insert(input->strings, text));
	return DONE;
}

static OTF2_CallbackCode on_attribute(void *data, OTF2_AttributeRef id, OTF2_StringRef name,
				      OTF2_StringRef description, OTF2_Type type)
{
	static const struct {
		const char *name;
		OTF2_Type type;
		enum known_attribute meaning;
	} known[] = {
		{ ATTRIBUTE_CALL_SITE, OTF2_TYPE_STRING, KNOWN_CALL_SITE },
		{ ATTRIBUTE_INFERRED, OTF2_TYPE_UINT8, KNOWN_INFERRED },
		{ ATTRIBUTE_STARTED_PROCESS, OTF2_TYPE_LOCATION_GROUP, KNOWN_STARTED_PROCESS },
		{ ATTRIBUTE_AWAITED_PROCESS, OTF2_TYPE_LOCATION_GROUP, KNOWN_AWAITED_PROCESS },
		{ ATTRIBUTE_PROCESS_ID, OTF2_TYPE_UINT64, KNOWN_SYSTEM_ID },
		{ ATTRIBUTE_THREAD_ID, OTF2_TYPE_UINT64, KNOWN_SYSTEM_ID },
		{ ATTRIBUTE_OFFSET, OTF2_TYPE_UINT64, KNOWN_OFFSET },
	};
	struct loader *loader = data;
	enum known_attribute meaning = KNOWN_NONE;

	for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
		if (known[i].type == type && g_str_equal(known[i].name, string_of(loader, name)))
			meaning = known[i].meaning;
	input_define(loader->input, IDS_ATTRIBUTE, id, GINT_TO_POINTER(meaning));
	return DONE;
}

static OTF2_CallbackCode on_parameter(void *data, OTF2_ParameterRef id, OTF2_StringRef name,
				      OTF2_ParameterType type)
{
	((struct loader *)data)->trace->has_parameters = true;
	return define_name(data, IDS_PARAMETER, id, name);
}

static OTF2_CallbackCode on_tree_node(void *data, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
				      OTF2_StringRef class, OTF2_SystemTreeNodeRef parent)
{
	return define_name(data, IDS_HOST, id, name);
}

/* Finds a process, and makes it if this is its first mention. */
static struct process *process_of(struct loader *loader, OTF2_LocationGroupRef id)
{
	struct process *process = input_find(loader->input, IDS_PROCESS, id);

	if (process)
		return process;
	process = input_allocate(loader->input, sizeof(*process));
	*process = (struct process){
		.index = loader->trace->processes->len,
		.name = "Process",
		.host = "",
		.rank = NO_RANK,
		.locations = g_ptr_array_new(),
		.command = "",
		.end = "",
		.notes = g_ptr_array_new(),
		.lock_names = g_hash_table_new(NULL, NULL),
	};
	g_ptr_array_add(loader->trace->processes, process);
	input_define(loader->input, IDS_PROCESS, id, process);
	return process;
}

static OTF2_CallbackCode on_process(void *data, OTF2_LocationGroupRef id, OTF2_StringRef name,
				    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef host,
				    OTF2_LocationGroupRef creator)
{
	struct loader *loader = data;
	struct process *process = process_of(loader, id);

	process->name = string_of(loader, name);
	process->host = name_of(loader, IDS_HOST, host, "");
	g_hash_table_insert(loader->creators, process, GUINT_TO_POINTER(creator));
	return DONE;
}

/* Whether `name` is `prefix` and a decimal id. */
static bool numbered_property(const char *name, const char *prefix, uint64_t *id)
{
	return g_str_has_prefix(name, prefix) &&
	       g_ascii_string_to_unsigned(name + strlen(prefix), 10, 0, UINT32_MAX, id, NULL);
}

static OTF2_CallbackCode on_process_property(void *data, OTF2_LocationGroupRef id,
					     OTF2_StringRef name_id, OTF2_Type type,
					     OTF2_AttributeValue value)
{
	struct loader *loader = data;
	struct process *process = process_of(loader, id);
	const char *name = string_of(loader, name_id);
	const char *text = type == OTF2_TYPE_STRING ? string_of(loader, value.stringRef) : "";
	uint64_t number = type == OTF2_TYPE_UINT64 ? value.uint64 : 0;
	uint64_t lock;

	if (g_str_equal(name, PROPERTY_COMMAND))
		process->command = text;
	else if (g_str_equal(name, PROPERTY_END))
		process->end = text;
	else if (g_str_equal(name, PROPERTY_PID))
		process->pid = number;
	else if (g_str_equal(name, PROPERTY_LOST_EVENTS))
		process->lost_events = number;
	else if (g_str_equal(name, PROPERTY_NOTE))
		g_ptr_array_add(process->notes, (void *)text);
	else if (numbered_property(name, PROPERTY_LOCK_NAME, &lock))
		g_hash_table_insert(process->lock_names, GUINT_TO_POINTER(lock), (void *)text);
	return DONE;
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef id, OTF2_StringRef name,
				     OTF2_LocationType type, uint64_t events,
				     OTF2_LocationGroupRef group)
{
	struct loader *loader = data;

	if (g_hash_table_contains(loader->input->locations_by_id, &id))
		return DONE;

	struct process *process = process_of(loader, group);
	struct location *location = input_allocate(loader->input, sizeof(*location));
	*location = (struct location){
		.index = loader->trace->locations->len,
		.id = id,
		.name = string_of(loader, name),
		.type = type,
		.process = process,
		.thread = process->locations->len,
		.file_bytes = events, /* Until the file is measured: whether it must exist. */
		.counted_calls = g_array_new(FALSE, FALSE, sizeof(struct counted_calls)),
	};
	g_ptr_array_add(process->locations, location);
	g_ptr_array_add(loader->trace->locations, location);
	g_hash_table_insert(loader->input->locations_by_id, &location->id, location);
	return DONE;
}

static OTF2_CallbackCode on_location_property(void *data, OTF2_LocationRef id, OTF2_StringRef name,
					      OTF2_Type type, OTF2_AttributeValue value)
{
	struct loader *loader = data;
	struct location *location = g_hash_table_lookup(loader->input->locations_by_id, &id);
	uint64_t region;

	if (!location || type != OTF2_TYPE_UINT64 ||
	    !numbered_property(string_of(loader, name), PROPERTY_COUNTED_CALLS, &region))
		return DONE;

	struct unresolved_count count = { location, region, value.uint64 };
	g_array_append_val(loader->counts, count);
	return DONE;
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef id, OTF2_StringRef name,
				   OTF2_StringRef linker_name, OTF2_StringRef description,
				   OTF2_RegionRole role, OTF2_Paradigm paradigm,
				   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t line,
				   uint32_t end_line)
{
	struct loader *loader = data;
	struct region region = {
		.name = string_of(loader, name),
		.linker_name = string_of(loader, linker_name),
		.description = string_of(loader, description),
		.file = string_of(loader, file),
		.line = line,
		.role = role,
		.paradigm = paradigm,
	};

	input_define(loader->input, IDS_REGION, id,
		     regions_unify(loader->trace, loader->regions, region));
	return DONE;
}

static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef id, OTF2_StringRef name,
				  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
				  uint32_t count, const uint64_t *members)
{
	groups_add(((struct loader *)data)->groups, id, type, paradigm, flags, count, members);
	return DONE;
}

static OTF2_CallbackCode on_intercommunicator(void *data, OTF2_CommRef id, OTF2_StringRef name,
					      OTF2_GroupRef side, OTF2_GroupRef other_side,
					      OTF2_CommRef common, OTF2_CommFlag flags)
{
	struct loader *loader = data;

	groups_add_communicator(loader->groups, id, string_of(loader, name), side, other_side);
	return DONE;
}

static OTF2_CallbackCode on_communicator(void *data, OTF2_CommRef id, OTF2_StringRef name,
					 OTF2_GroupRef group, OTF2_CommRef parent,
					 OTF2_CommFlag flags)
{
	return on_intercommunicator(data, id, name, group, OTF2_UNDEFINED_GROUP, parent, flags);
}

static OTF2_CallbackCode on_io_paradigm(void *data, OTF2_IoParadigmRef id,
					OTF2_StringRef identification, OTF2_StringRef name,
					OTF2_IoParadigmClass class, OTF2_IoParadigmFlag flags,
					uint8_t count, const OTF2_IoParadigmProperty *properties,
					const OTF2_Type *types, const OTF2_AttributeValue *values)
{
	return define_name(data, IDS_IO_PARADIGM, id, identification);
}

static OTF2_CallbackCode on_io_file(void *data, OTF2_IoFileRef id, OTF2_StringRef name,
				    OTF2_SystemTreeNodeRef scope)
{
	return define_name(data, IDS_IO_FILE, id, name);
}

static OTF2_CallbackCode on_io_handle(void *data, OTF2_IoHandleRef id, OTF2_StringRef name,
				      OTF2_IoFileRef file, OTF2_IoParadigmRef paradigm,
				      OTF2_IoHandleFlag flags, OTF2_CommRef communicator,
				      OTF2_IoHandleRef parent)
{
	struct loader *loader = data;
	struct io_handle *handle = input_allocate(loader->input, sizeof(*handle));

	handle->index = loader->trace->io_handles->len;
	handle->path =
		name_of(loader, IDS_IO_FILE, file, name_of(loader, IDS_STRING, name, "(unnamed)"));
	handle->interface = name_of(loader, IDS_IO_PARADIGM, paradigm, "POSIX");
	g_ptr_array_add(loader->trace->io_handles, handle);
	input_define(loader->input, IDS_IO_HANDLE, id, handle);
	return DONE;
}

static OTF2_CallbackCode on_context(void *data, OTF2_CallingContextRef id, OTF2_RegionRef region_id,
				    OTF2_SourceCodeLocationRef place, OTF2_CallingContextRef parent)
{
	struct loader *loader = data;
	const struct region *region = input_find(loader->input, IDS_REGION, region_id);

	if (!region)
		return DONE;

	struct calling_context *context = input_allocate(loader->input, sizeof(*context));
	context->index = loader->trace->contexts->len;
	context->region = region;
	context->parent = input_find(loader->input, IDS_CONTEXT, parent);
	g_ptr_array_add(loader->trace->contexts, context);
	input_define(loader->input, IDS_CONTEXT, id, context);
	return DONE;
}

static OTF2_CallbackCode on_metric_member(void *data, OTF2_MetricMemberRef id, OTF2_StringRef name,
					  OTF2_StringRef description, OTF2_MetricType type,
					  OTF2_MetricMode mode, OTF2_Type value_type,
					  OTF2_Base base, int64_t exponent, OTF2_StringRef unit)
{
	struct loader *loader = data;
	struct metric *metric = input_allocate(loader->input, sizeof(*metric));

	*metric = (struct metric){
		.index = loader->trace->metrics->len,
		.name = string_of(loader, name),
		.description = string_of(loader, description),
		.unit = string_of(loader, unit),
		.mode = mode,
		.scale = pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent),
	};
	g_ptr_array_add(loader->trace->metrics, metric);
	input_define(loader->input, IDS_METRIC_MEMBER, id, metric);
	return DONE;
}

static OTF2_CallbackCode on_metric_class(void *data, OTF2_MetricRef id, uint8_t count,
					 const OTF2_MetricMemberRef *members,
					 OTF2_MetricOccurrence occurrence, OTF2_RecorderKind kind)
{
	struct input *input = ((struct loader *)data)->input;
	struct metric_class *class =
		input_allocate(input, sizeof(*class) + count * sizeof(class->members[0]));

	class->count = count;
	for (uint8_t i = 0; i < count; i++)
		class->members[i] = input_find(input, IDS_METRIC_MEMBER, members[i]);
	input_define(input, IDS_METRIC_CLASS, id, class);
	return DONE;
}

static OTF2_CallbackCode on_metric_instance(void *data, OTF2_MetricRef id, OTF2_MetricRef class,
					    OTF2_LocationRef recorder, OTF2_MetricScope scope_kind,
					    uint64_t scope)
{
	struct input *input = ((struct loader *)data)->input;

	input_define(input, IDS_METRIC_CLASS, id, input_find(input, IDS_METRIC_CLASS, class));
	return DONE;
}

static OTF2_GlobalDefReaderCallbacks *callbacks_new(void)
{
	OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();

#define ON(record, function) \
	OTF2_GlobalDefReaderCallbacks_Set##record##Callback(callbacks, function)
	ON(ClockProperties, on_clock);
	ON(String, on_string);
	ON(Attribute, on_attribute);
	ON(Parameter, on_parameter);
	ON(SystemTreeNode, on_tree_node);
	ON(LocationGroup, on_process);
	ON(LocationGroupProperty, on_process_property);
	ON(Location, on_location);
	ON(LocationProperty, on_location_property);
	ON(Region, on_region);
	ON(Group, on_group);
	ON(Comm, on_communicator);
	ON(InterComm, on_intercommunicator);
	ON(IoParadigm, on_io_paradigm);
	ON(IoRegularFile, on_io_file);
	ON(IoDirectory, on_io_file);
	ON(IoHandle, on_io_handle);
	ON(CallingContext, on_context);
	ON(MetricMember, on_metric_member);
	ON(MetricClass, on_metric_class);
	ON(MetricInstance, on_metric_instance);
#undef ON
	return callbacks;
}

static const char *label_of(struct input *input, const struct process *process)
{
	if (process->rank != NO_RANK)
		return input_printf(input, "rank %d", process->rank);
	if (!process->pid || !*process->command)
		return process->name;

	g_autofree char *first_word = g_strndup(process->command, strcspn(process->command, " "));
	g_autofree char *program = g_path_get_basename(first_word);
	return input_printf(input, "%s[%" G_GUINT64_FORMAT "]", program, process->pid);
}

static void complete_process(struct loader *loader, struct process *process)
{
	struct input *input = loader->input;
	void *creator;

	if (g_hash_table_lookup_extended(loader->creators, process, NULL, &creator))
		process->parent = input_find(input, IDS_PROCESS, GPOINTER_TO_UINT(creator));
	process->label = label_of(input, process);
}

static void resolve_count(struct loader *loader, const struct unresolved_count *count)
{
	struct counted_calls counted = { input_find(loader->input, IDS_REGION, count->region),
					 count->calls };

	if (counted.region)
		g_array_append_val(count->location->counted_calls, counted);
}

bool definitions_read(struct trace *trace, GError **error)
{
	struct input *input = trace->input;
	g_autofree char *path = g_strconcat(input->stem, ".def", NULL);
	uint64_t bytes, count = 0;

	if (!input_check_file(path, &bytes, error))
		return false;

	g_autoptr(GHashTable) regions = regions_table_new();
	g_autoptr(GHashTable) creators = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(struct unresolved_count));
	struct loader loader = { trace, input, groups_new(trace), regions, creators, counts };
	OTF2_GlobalDefReaderCallbacks *callbacks = callbacks_new();
	OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(input->reader);
	bool whole = reader && !OTF2_GlobalDefReader_SetCallbacks(reader, callbacks, &loader) &&
		     !OTF2_GlobalDefReader_ReadDefinitions(reader, bytes, &count) && count < bytes;

	OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
	if (reader)
		OTF2_Reader_CloseGlobalDefReader(input->reader, reader);
	groups_finish(loader.groups);
	for (guint i = 0; i < trace->processes->len; i++)
		complete_process(&loader, trace->processes->pdata[i]);
	for (guint i = 0; i < counts->len; i++)
		resolve_count(&loader, &g_array_index(counts, struct unresolved_count, i));
	return whole || input_damaged(path, error);
}
