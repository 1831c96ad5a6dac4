/* Reads the global definitions. What refers to something undefined gets a stand-in or is skipped.
 */
#include "tools/otf2/read/loader.h"
#include "tools/otf2/vocabulary.h"

#include <math.h>

/* For definitions of which only the name matters. */
static OTF2_CallbackCode define_name(struct loader *loader, enum id_kind kind, uint32_t id,
				     OTF2_StringRef name)
{
	input_define(loader->input, kind, id, (void *)loader_string(loader, name));
	return DONE;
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

	input_define(input, IDS_STRING, id, g_string_chunk_insert_const(input->strings, text));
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
		{ ATTRIBUTE_SUCCESSOR, OTF2_TYPE_STRING, KNOWN_SUCCESSOR },
		{ ATTRIBUTE_GAP, OTF2_TYPE_UINT8, KNOWN_GAP },
		{ ATTRIBUTE_SAMPLE_WEIGHT, OTF2_TYPE_UINT64, KNOWN_SAMPLE_WEIGHT },
		{ ATTRIBUTE_CPU_TIME, OTF2_TYPE_UINT64, KNOWN_CPU_TIME },
		{ ATTRIBUTE_SAMPLE_STATE, OTF2_TYPE_UINT8, KNOWN_SAMPLE_STATE },
		{ ATTRIBUTE_CPUS, OTF2_TYPE_STRING, KNOWN_CPUS },
		{ ATTRIBUTE_CALLER, OTF2_TYPE_CALLING_CONTEXT, KNOWN_CALLER },
		{ ATTRIBUTE_POLLED, OTF2_TYPE_UINT64, KNOWN_POLLED },
		{ ATTRIBUTE_WAITS_FOR, OTF2_TYPE_UINT64, KNOWN_WAITS_FOR },
		{ ATTRIBUTE_WAKES, OTF2_TYPE_UINT64, KNOWN_WAKES },
		{ ATTRIBUTE_BARRIER_THREADS, OTF2_TYPE_UINT64, KNOWN_BARRIER_THREADS },
		{ ATTRIBUTE_WAIT_FAILED, OTF2_TYPE_UINT64, KNOWN_WAIT_FAILED },
		{ ATTRIBUTE_WAITS_FOR_LOCK, OTF2_TYPE_UINT64, KNOWN_WAITS_FOR_LOCK },
		{ ATTRIBUTE_CHANNEL, OTF2_TYPE_UINT64, KNOWN_CHANNEL },
		{ ATTRIBUTE_PATH, OTF2_TYPE_IO_FILE, KNOWN_PATH },
		{ ATTRIBUTE_FAILED_PATH, OTF2_TYPE_IO_FILE, KNOWN_FAILED_PATH },
		{ ATTRIBUTE_SCATTERED, OTF2_TYPE_UINT8, KNOWN_SCATTERED },
	};
	struct loader *loader = data;
	enum known_attribute meaning = KNOWN_NONE;

	for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
		if (known[i].type == type &&
		    g_str_equal(known[i].name, loader_string(loader, name)))
			meaning = known[i].meaning;
	loader->input->marks_gaps |= meaning == KNOWN_GAP;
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

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef id, OTF2_StringRef name,
				   OTF2_StringRef linker_name, OTF2_StringRef description,
				   OTF2_RegionRole role, OTF2_Paradigm paradigm,
				   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t line,
				   uint32_t end_line)
{
	struct loader *loader = data;
	struct region region = {
		.name = loader_string(loader, name),
		.linker_name = loader_string(loader, linker_name),
		.description = loader_string(loader, description),
		.file = loader_string(loader, file),
		.line = line,
		.role = role,
		.paradigm = paradigm,
	};

	/* Score-P may fill a stream's gaps with this. Its events are dropped. */
	if (!g_str_equal(region.name, "COMPUTE IDLE"))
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

	groups_add_communicator(loader->groups, id, loader_string(loader, name), side, other_side);
	return DONE;
}

static OTF2_CallbackCode on_communicator(void *data, OTF2_CommRef id, OTF2_StringRef name,
					 OTF2_GroupRef group, OTF2_CommRef parent,
					 OTF2_CommFlag flags)
{
	return on_intercommunicator(data, id, name, group, OTF2_UNDEFINED_GROUP, parent, flags);
}

static OTF2_CallbackCode on_window(void *data, OTF2_RmaWinRef id, OTF2_StringRef name,
				   OTF2_CommRef communicator, OTF2_RmaWinFlag flags)
{
	struct input *input = ((struct loader *)data)->input;

	input_define(input, IDS_WINDOW, id, input_find(input, IDS_COMMUNICATOR, communicator));
	return DONE;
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
	handle->name = loader_name(loader, IDS_STRING, name, "(unnamed)");
	handle->path = loader_name(loader, IDS_IO_FILE, file, handle->name);
	handle->interface = loader_name(loader, IDS_IO_PARADIGM, paradigm, "POSIX");
	handle->communicator = input_find(loader->input, IDS_COMMUNICATOR, communicator);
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

static OTF2_CallbackCode on_sample_source(void *data, OTF2_InterruptGeneratorRef id,
					  OTF2_StringRef name, OTF2_InterruptGeneratorMode mode,
					  OTF2_Base base, int64_t exponent, uint64_t period)
{
	struct loader *loader = data;

	loader->trace->is_sampled_by_default =
		g_str_equal(loader_string(loader, name), DEFAULT_SAMPLING_TIMER_NAME);
	samples_define_source(loader->trace, id, mode,
			      (double)period *
				      pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent));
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
		.name = loader_string(loader, name),
		.description = loader_string(loader, description),
		.unit = loader_string(loader, unit),
		.mode = mode,
		.scale = pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent),
	};
	metric->is_of_process = g_str_equal(metric->description, METRIC_ANNOTATED) ||
				g_str_equal(metric->description, METRIC_OF_PROCESS);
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
	for (uint8_t i = 0; i < count; i++) {
		struct metric *member = input_find(input, IDS_METRIC_MEMBER, members[i]);

		if (member)
			member->is_at_calls |= occurrence == OTF2_METRIC_SYNCHRONOUS_STRICT;
		class->members[i] = member;
	}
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
	ON(Region, on_region);
	ON(Group, on_group);
	ON(Comm, on_communicator);
	ON(InterComm, on_intercommunicator);
	ON(RmaWin, on_window);
	ON(IoParadigm, on_io_paradigm);
	ON(IoRegularFile, on_io_file);
	ON(IoDirectory, on_io_file);
	ON(IoHandle, on_io_handle);
	ON(CallingContext, on_context);
	ON(InterruptGenerator, on_sample_source);
	ON(MetricMember, on_metric_member);
	ON(MetricClass, on_metric_class);
	ON(MetricInstance, on_metric_instance);
#undef ON
	processes_set_callbacks(callbacks);
	return callbacks;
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
	processes_finish(&loader);
	samples_define_regions(trace);
	streams_define_regions(trace);
	trace->constructors = regions_add_stand_in(trace, REGION_CONSTRUCTORS, ACTIVITY_OTHER);
	unrecorded_define(trace);
	return whole || input_damaged(path, error);
}
