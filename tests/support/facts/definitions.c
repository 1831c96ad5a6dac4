/* Reads the global definitions, each of which must be new and refer only to earlier ones. */
#include "tests/support/facts/reading.h"
#include "tools/otf2/vocabulary.h"

#include <inttypes.h>

static const char *const kind_names[DEFINED_KINDS] = {
	[DEFINED_STRING] = "a string",
	[DEFINED_ATTRIBUTE] = "an attribute",
	[DEFINED_REGION] = "a region",
	[DEFINED_CONTEXT] = "a calling context",
	[DEFINED_GROUP] = "a group",
	[DEFINED_COMM] = "a communicator",
	[DEFINED_IO_PARADIGM] = "an I/O paradigm",
	[DEFINED_FILE] = "a file",
	[DEFINED_HANDLE] = "an I/O handle",
	[DEFINED_METRIC_MEMBER] = "a metric member",
	[DEFINED_METRIC] = "a metric",
};

static void blame(struct reading *reading, enum defined_kind kind, const char *fault)
{
	g_autofree char *rule = g_strjoin(" ", kind_names[kind], fault, NULL);

	reading_require(reading, false, rule);
}

const struct defined *reading_find(struct reading *reading, enum defined_kind kind, uint32_t id)
{
	static const struct defined missing = {
		.name = "", .family = "", .sides = { OTF2_UNDEFINED_GROUP, OTF2_UNDEFINED_GROUP }
	};
	const struct defined *found =
		g_hash_table_lookup(reading->defined[kind], GUINT_TO_POINTER(id));

	if (!found)
		blame(reading, kind, "is used but not defined");
	return found ? found : &missing;
}

static const char *text(struct reading *reading, OTF2_StringRef id)
{
	return id == OTF2_UNDEFINED_STRING ? "" : reading_find(reading, DEFINED_STRING, id)->name;
}

static struct defined *define(struct reading *reading, enum defined_kind kind, uint32_t id,
			      const char *name, uint32_t members)
{
	struct defined *defined = g_malloc0(sizeof(*defined) + members * sizeof(uint64_t));

	defined->name = name;
	defined->count = members;
	if (!g_hash_table_insert(reading->defined[kind], GUINT_TO_POINTER(id), defined))
		blame(reading, kind, "is defined twice");
	return defined;
}

static OTF2_CallbackCode on_clock(void *data, uint64_t resolution, uint64_t offset, uint64_t length,
				  uint64_t real_time)
{
	struct reading *reading = data;

	reading->ticks_per_second = resolution;
	reading->first_tick = offset;
	reading->last_tick = offset + length;
	reading->facts->seconds = resolution ? (double)length / (double)resolution : 0;
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef id, const char *string)
{
	struct reading *reading = data;

	define(reading, DEFINED_STRING, id, g_string_chunk_insert(reading->facts->texts, string),
	       0);
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_attribute(void *data, OTF2_AttributeRef id, OTF2_StringRef name,
				      OTF2_StringRef description, OTF2_Type type)
{
	struct reading *reading = data;
	const char *label = define(reading, DEFINED_ATTRIBUTE, id, text(reading, name), 0)->name;

	if (g_str_equal(label, ATTRIBUTE_CALL_SITE))
		reading->call_site_attribute = id;
	if (g_str_equal(label, ATTRIBUTE_INFERRED))
		reading->inferred_attribute = id;
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *reading, OTF2_RegionRef id, OTF2_StringRef name,
				   OTF2_StringRef canonical_name, OTF2_StringRef description,
				   OTF2_RegionRole role, OTF2_Paradigm paradigm,
				   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
				   uint32_t last_line)
{
	define(reading, DEFINED_REGION, id, text(reading, name), 0);
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_context(void *reading, OTF2_CallingContextRef id, OTF2_RegionRef region,
				    OTF2_SourceCodeLocationRef line, OTF2_CallingContextRef parent)
{
	if (parent != OTF2_UNDEFINED_CALLING_CONTEXT)
		reading_find(reading, DEFINED_CONTEXT, parent);
	define(reading, DEFINED_CONTEXT, id, reading_find(reading, DEFINED_REGION, region)->name,
	       0);
	return OTF2_CALLBACK_SUCCESS;
}

static struct facts_process *find_process(struct reading *reading, OTF2_LocationGroupRef id)
{
	struct facts_process *process =
		g_hash_table_lookup(reading->processes, GUINT_TO_POINTER(id));

	reading_require(reading, process, "a process is used but not defined");
	return process;
}

static struct facts_location *find_location(struct reading *reading, OTF2_LocationRef id)
{
	struct facts_location *location = g_hash_table_lookup(reading->locations, &id);

	reading_require(reading, location, "a location is used but not defined");
	return location;
}

/* A parent may be defined after its child, since ranks come first. */
static struct facts_process *process_with_id(struct reading *reading, OTF2_LocationGroupRef id)
{
	struct facts_process *process =
		g_hash_table_lookup(reading->processes, GUINT_TO_POINTER(id));

	if (process)
		return process;
	process = g_new(struct facts_process, 1);
	*process = (struct facts_process){
		.id = id, .rank = -1, .properties = table_new(), .locations = g_ptr_array_new()
	};
	g_hash_table_insert(reading->processes, GUINT_TO_POINTER(id), process);
	return process;
}

static OTF2_CallbackCode on_process(void *data, OTF2_LocationGroupRef id, OTF2_StringRef name,
				    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef host,
				    OTF2_LocationGroupRef creator)
{
	struct reading *reading = data;
	struct facts_process *process = process_with_id(reading, id);

	reading_require(reading, !process->name, "a process is defined twice");
	if (!process->name)
		g_ptr_array_add(reading->facts->processes, process);
	process->name = text(reading, name);
	if (creator != OTF2_UNDEFINED_LOCATION_GROUP)
		process->parent = process_with_id(reading, creator);
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef id, OTF2_StringRef name,
				     OTF2_LocationType type, uint64_t events,
				     OTF2_LocationGroupRef group)
{
	struct reading *reading = data;
	struct facts_process *process = find_process(reading, group);

	if (!process)
		return OTF2_CALLBACK_SUCCESS;

	struct facts_location *location = g_new(struct facts_location, 1);
	*location = (struct facts_location){
		.id = id,
		.name = text(reading, name),
		.process = process,
		.is_thread = type == OTF2_LOCATION_TYPE_CPU_THREAD,
		.events = events,
		.properties = table_new(),
		.calls = table_new(),
		.timeline = g_string_new(NULL),
	};
	g_ptr_array_add(reading->facts->locations, location);
	g_ptr_array_add(process->locations, location);
	reading_require(reading, g_hash_table_insert(reading->locations, &location->id, location),
			"a location is defined twice");
	return OTF2_CALLBACK_SUCCESS;
}

static void add_property(struct reading *reading, GHashTable *properties, OTF2_StringRef name,
			 OTF2_Type type, OTF2_AttributeValue value)
{
	g_autofree char *shown = NULL;

	if (type == OTF2_TYPE_STRING)
		shown = g_strdup(text(reading, value.stringRef));
	else if (type == OTF2_TYPE_DOUBLE)
		shown = g_strdup_printf("%g", value.float64);
	else
		shown = g_strdup_printf("%" PRIu64, value.uint64);
	property_add(properties, text(reading, name), shown);
}

static OTF2_CallbackCode on_process_property(void *reading, OTF2_LocationGroupRef id,
					     OTF2_StringRef name, OTF2_Type type,
					     OTF2_AttributeValue value)
{
	struct facts_process *process = find_process(reading, id);

	if (process)
		add_property(reading, process->properties, name, type, value);
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location_property(void *reading, OTF2_LocationRef id,
					      OTF2_StringRef name, OTF2_Type type,
					      OTF2_AttributeValue value)
{
	struct facts_location *location = find_location(reading, id);

	if (location)
		add_property(reading, location->properties, name, type, value);
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef id, OTF2_StringRef name,
				  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
				  uint32_t count, const uint64_t *members)
{
	struct reading *reading = data;
	struct defined *group = define(reading, DEFINED_GROUP, id, text(reading, name), count);

	group->type = type;
	group->flags = flags;
	for (uint32_t i = 0; i < count; i++)
		group->members[i] = members[i];
	if (type != OTF2_GROUP_TYPE_COMM_LOCATIONS)
		return OTF2_CALLBACK_SUCCESS;
	for (uint32_t i = 0; i < count; i++) {
		struct facts_location *location = find_location(reading, members[i]);

		if (location && paradigm == OTF2_PARADIGM_MPI)
			location->process->rank = i;
	}
	if (paradigm == OTF2_PARADIGM_MPI)
		reading->facts->ranks = count;
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_inter_comm(void *reading, OTF2_CommRef id, OTF2_StringRef name,
				       OTF2_GroupRef first, OTF2_GroupRef second, OTF2_CommRef peer,
				       OTF2_CommFlag flags)
{
	struct defined *comm = define(reading, DEFINED_COMM, id, text(reading, name), 0);

	reading_find(reading, DEFINED_GROUP, first);
	comm->sides[0] = first;
	comm->sides[1] = second;
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_comm(void *reading, OTF2_CommRef id, OTF2_StringRef name,
				 OTF2_GroupRef group, OTF2_CommRef parent, OTF2_CommFlag flags)
{
	if (parent != OTF2_UNDEFINED_COMM)
		reading_find(reading, DEFINED_COMM, parent);
	return on_inter_comm(reading, id, name, group, OTF2_UNDEFINED_GROUP, parent, flags);
}

static OTF2_CallbackCode on_io_paradigm(void *reading, OTF2_IoParadigmRef id,
					OTF2_StringRef identification, OTF2_StringRef name,
					OTF2_IoParadigmClass class, OTF2_IoParadigmFlag flags,
					uint8_t count, const OTF2_IoParadigmProperty *properties,
					const OTF2_Type *types, const OTF2_AttributeValue *values)
{
	define(reading, DEFINED_IO_PARADIGM, id, text(reading, identification), 0);
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_file(void *reading, OTF2_IoFileRef id, OTF2_StringRef name,
				 OTF2_SystemTreeNodeRef scope)
{
	define(reading, DEFINED_FILE, id, text(reading, name), 0);
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_handle(void *reading, OTF2_IoHandleRef id, OTF2_StringRef name,
				   OTF2_IoFileRef file, OTF2_IoParadigmRef paradigm,
				   OTF2_IoHandleFlag flags, OTF2_CommRef comm,
				   OTF2_IoHandleRef parent)
{
	const char *path = file == OTF2_UNDEFINED_IO_FILE
				   ? text(reading, name)
				   : reading_find(reading, DEFINED_FILE, file)->name;

	if (parent != OTF2_UNDEFINED_IO_HANDLE)
		reading_find(reading, DEFINED_HANDLE, parent);
	define(reading, DEFINED_HANDLE, id, path, 0)->family =
		reading_find(reading, DEFINED_IO_PARADIGM, paradigm)->name;
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_metric_member(void *data, OTF2_MetricMemberRef id, OTF2_StringRef name,
					  OTF2_StringRef description, OTF2_MetricType type,
					  OTF2_MetricMode mode, OTF2_Type value_type,
					  OTF2_Base base, int64_t exponent, OTF2_StringRef unit)
{
	struct reading *reading = data;

	define(reading, DEFINED_METRIC_MEMBER, id, text(reading, name), 0);
	tally_add(reading->facts->metrics, text(reading, name), 0);
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_metric_class(void *reading, OTF2_MetricRef id, uint8_t count,
					 const OTF2_MetricMemberRef *members,
					 OTF2_MetricOccurrence occurrence, OTF2_RecorderKind kind)
{
	struct defined *metric = define(reading, DEFINED_METRIC, id, "", count);

	for (uint8_t i = 0; i < count; i++)
		metric->members[i] = members[i];
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_metric_instance(void *reading, OTF2_MetricRef id, OTF2_MetricRef of,
					    OTF2_LocationRef recorder, OTF2_MetricScope scope_kind,
					    uint64_t scope)
{
	const struct defined *class = reading_find(reading, DEFINED_METRIC, of);

	if (id != of)
		memcpy(define(reading, DEFINED_METRIC, id, "", class->count)->members,
		       class->members, class->count * sizeof(uint64_t));
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_GlobalDefReaderCallbacks *new_callbacks(void)
{
	OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();

#define ON(Kind, handler) OTF2_GlobalDefReaderCallbacks_Set##Kind##Callback(callbacks, handler)
	ON(ClockProperties, on_clock);
	ON(String, on_string);
	ON(Attribute, on_attribute);
	ON(Region, on_region);
	ON(CallingContext, on_context);
	ON(LocationGroup, on_process);
	ON(Location, on_location);
	ON(LocationGroupProperty, on_process_property);
	ON(LocationProperty, on_location_property);
	ON(Group, on_group);
	ON(Comm, on_comm);
	ON(InterComm, on_inter_comm);
	ON(IoParadigm, on_io_paradigm);
	ON(IoRegularFile, on_file);
	ON(IoDirectory, on_file);
	ON(IoHandle, on_handle);
	ON(MetricMember, on_metric_member);
	ON(MetricClass, on_metric_class);
	ON(MetricInstance, on_metric_instance);
#undef ON
	return callbacks;
}

static void tally_counted_calls(struct reading *reading, const struct facts_location *location)
{
	GHashTableIter iter;
	void *name, *value;

	g_hash_table_iter_init(&iter, location->properties);
	while (g_hash_table_iter_next(&iter, &name, &value)) {
		if (!g_str_has_prefix(name, PROPERTY_COUNTED_CALLS))
			continue;

		uint32_t region =
			g_ascii_strtoull((char *)name + strlen(PROPERTY_COUNTED_CALLS), NULL, 10);
		tally_add(reading->facts->counted_calls,
			  reading_find(reading, DEFINED_REGION, region)->name,
			  g_ascii_strtoull(value, NULL, 10));
	}
}

void reading_definitions(struct reading *reading)
{
	OTF2_Reader *reader = reading->reader;
	OTF2_GlobalDefReader *file = OTF2_Reader_GetGlobalDefReader(reader);
	OTF2_GlobalDefReaderCallbacks *callbacks = new_callbacks();
	uint64_t limit = reading_record_limit(reading, ".def"), count = 0;
	struct facts *facts = reading->facts;
	bool readable = file &&
			!OTF2_Reader_RegisterGlobalDefCallbacks(reader, file, callbacks, reading) &&
			!OTF2_Reader_ReadGlobalDefinitions(reader, file, limit, &count);

	OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
	reading_require(reading, readable && count < limit, "the definitions cannot be read");
	reading_require(reading, reading->ticks_per_second, "the clock is not defined");
	reading_require(reading, g_hash_table_size(reading->processes) == facts->processes->len,
			"a process has a parent that is not defined");
	for (unsigned i = 0; i < facts->locations->len; i++)
		tally_counted_calls(reading, facts->locations->pdata[i]);
}
