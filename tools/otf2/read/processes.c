/* The definitions of processes and locations, and their properties. */
#include "tools/otf2/read/loader.h"
#include "tools/otf2/vocabulary.h"

#include <string.h>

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
		.heap_sites = g_array_new(FALSE, FALSE, sizeof(struct heap_site)),
		.notes = g_ptr_array_new(),
		.lock_names = g_hash_table_new(NULL, NULL),
		.counted_acquisitions = g_hash_table_new(NULL, NULL),
		.lock_groups = g_hash_table_new(NULL, NULL),
		.shared_locks = g_hash_table_new(NULL, NULL),
		.object_names = g_hash_table_new(NULL, NULL),
		.pending_receives = g_array_new(FALSE, FALSE, sizeof(struct pending_receive)),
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
	struct process *owner = input_find(loader->input, IDS_PROCESS, creator);

	if (type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR && owner &&
	    !input_find(loader->input, IDS_PROCESS, id)) {
		input_define(loader->input, IDS_PROCESS, id, owner);
		return DONE;
	}

	struct process *process = process_of(loader, id);
	process->name = loader_string(loader, name);
	process->host = loader_name(loader, IDS_HOST, host, "");
	g_hash_table_insert(loader->creators, process, GUINT_TO_POINTER(creator));
	return DONE;
}

/* Whether `name` is `prefix` and a decimal id. */
static bool numbered_property(const char *name, const char *prefix, uint64_t *id)
{
	return g_str_has_prefix(name, prefix) &&
	       g_ascii_string_to_unsigned(name + strlen(prefix), 10, 0, UINT64_MAX, id, NULL);
}

static void add_heap_site(struct process *process, const char *text)
{
	struct heap_site site = { 0 };
	uint64_t *numbers[] = { &site.allocations,   &site.frees,         &site.allocated_bytes,
				&site.bytes_at_peak, &site.leaked_blocks, &site.leaked_bytes };

	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
		char *end;

		*numbers[i] = g_ascii_strtoull(text, &end, 10);
		if (*end != '\t')
			return;
		text = end + 1;
	}
	site.text = text;
	g_array_append_val(process->heap_sites, site);
}

static void add_pending_receive(struct process *process, const char *text)
{
	char *end;
	struct pending_receive receive = { g_ascii_strtoll(text, &end, 10) };

	receive.tag = g_ascii_strtoll(end, &end, 10);
	receive.communicator = end + 1;
	if (*end == '\t')
		g_array_append_val(process->pending_receives, receive);
}

static unsigned activities_of_kind(const char *kind)
{
	if (g_str_equal(kind, LEFT_OUT_MPI))
		return 1U << ACTIVITY_MPI;
	if (g_str_equal(kind, LEFT_OUT_IO))
		return 1U << ACTIVITY_IO;
	if (g_str_equal(kind, LEFT_OUT_GPU))
		return 1U << ACTIVITY_GPU;
	return 1U << (g_str_equal(kind, LEFT_OUT_SLEEP) ? ACTIVITY_SLEEP : ACTIVITY_SYNC);
}

static OTF2_CallbackCode on_process_property(void *data, OTF2_LocationGroupRef id,
					     OTF2_StringRef name_id, OTF2_Type type,
					     OTF2_AttributeValue value)
{
	struct loader *loader = data;
	struct process *process = process_of(loader, id);
	const char *name = loader_string(loader, name_id);
	const char *text = type == OTF2_TYPE_STRING ? loader_string(loader, value.stringRef) : "";
	uint64_t number = type == OTF2_TYPE_UINT64 ? value.uint64 : 0;
	uint64_t number_in_name;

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
	else if (g_str_equal(name, PROPERTY_LEFT_OUT))
		process->hidden_activities |= activities_of_kind(text);
	else if (g_str_equal(name, PROPERTY_ATTACHED))
		process->is_attached = true;
	else if (g_str_equal(name, PROPERTY_CONSTRUCTORS))
		process->constructors_time = number;
	else if (g_str_equal(name, PROPERTY_CLOCK_UNCERTAINTY))
		process->clock_uncertainty = number;
	else if (g_str_equal(name, PROPERTY_HEAP_PEAK))
		process->heap_peak = number;
	else if (g_str_equal(name, PROPERTY_HEAP_SITE))
		add_heap_site(process, text);
	else if (numbered_property(name, PROPERTY_LOCK_NAME, &number_in_name))
		g_hash_table_insert(process->lock_names, GUINT_TO_POINTER(number_in_name),
				    (void *)text);
	else if (g_str_equal(name, PROPERTY_PENDING_RECEIVE))
		add_pending_receive(process, text);
	else if (numbered_property(name, PROPERTY_OBJECT_NAME, &number_in_name))
		g_hash_table_insert(process->object_names, GSIZE_TO_POINTER(number_in_name),
				    (void *)text);
	else if (numbered_property(name, PROPERTY_COUNTED_ACQUISITIONS, &number_in_name))
		g_hash_table_insert(process->counted_acquisitions, GUINT_TO_POINTER(number_in_name),
				    GSIZE_TO_POINTER(number));
	else if (numbered_property(name, PROPERTY_LOCK_GROUP, &number_in_name))
		g_hash_table_insert(process->lock_groups, GUINT_TO_POINTER(number_in_name),
				    GSIZE_TO_POINTER(number));
	else if (numbered_property(name, PROPERTY_SHARED_LOCK, &number_in_name))
		g_hash_table_insert(process->shared_locks, GUINT_TO_POINTER(number_in_name),
				    GSIZE_TO_POINTER(number));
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
		.name = loader_string(loader, name),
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

	if (location && g_str_equal(loader_string(loader, name), PROPERTY_MPI_THREAD))
		location->is_of_mpi = true;
	if (location && g_str_equal(loader_string(loader, name), PROPERTY_DRIVER_THREAD))
		location->is_of_driver = true;
	if (location && type == OTF2_TYPE_STRING &&
	    g_str_equal(loader_string(loader, name), PROPERTY_DEVICE))
		location->device = loader_string(loader, value.stringRef);
	if (!location || type != OTF2_TYPE_UINT64 ||
	    !numbered_property(loader_string(loader, name), PROPERTY_COUNTED_CALLS, &region))
		return DONE;

	struct unresolved_count count = { location, region, value.uint64 };
	g_array_append_val(loader->counts, count);
	return DONE;
}

void processes_set_callbacks(OTF2_GlobalDefReaderCallbacks *callbacks)
{
	OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_process);
	OTF2_GlobalDefReaderCallbacks_SetLocationGroupPropertyCallback(callbacks,
								       on_process_property);
	OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
	OTF2_GlobalDefReaderCallbacks_SetLocationPropertyCallback(callbacks, on_location_property);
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

static uint32_t world_of(const struct process *process)
{
	const char *words = strstr(process->name, NAME_OF_WORLD);

	return words ? (uint32_t)g_ascii_strtoull(words + strlen(NAME_OF_WORLD), NULL, 10) : 1;
}

static void complete_process(struct loader *loader, struct process *process)
{
	struct input *input = loader->input;
	void *creator;

	if (g_hash_table_lookup_extended(loader->creators, process, NULL, &creator))
		process->parent = input_find(input, IDS_PROCESS, GPOINTER_TO_UINT(creator));
	process->is_exec = process->pid && process->parent && process->parent != process &&
			   process->parent->pid == process->pid;
	process->label = label_of(input, process);
	process->world = world_of(process);
}

static void resolve_count(struct loader *loader, const struct unresolved_count *count)
{
	struct counted_calls counted = { input_find(loader->input, IDS_REGION, count->region),
					 count->calls };

	if (counted.region)
		g_array_append_val(count->location->counted_calls, counted);
}

void processes_finish(struct loader *loader)
{
	const struct trace *trace = loader->trace;
	const GArray *counts = loader->counts;

	for (guint i = 0; i < trace->processes->len; i++)
		complete_process(loader, trace->processes->pdata[i]);
	for (guint i = 0; i < counts->len; i++)
		resolve_count(loader, &g_array_index(counts, struct unresolved_count, i));
}
