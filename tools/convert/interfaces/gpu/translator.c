/* The work of devices, and NVTX's started ranges. Their records lie in the threads that learnt of
 * them, so they are gathered first and then written to tracks of their own. */
#include "tools/convert/core/translator.h"

#include "tools/base/text.h"
#include "tools/convert/interfaces/gpu/state.h"
#include "tools/otf2/vocabulary.h"

struct gpu_state {
	struct conversion *conversion;
	GPtrArray *processes; /* Those that have a struct gpu_process. */
	OTF2_ParameterRef launch;
};

static void *start(struct conversion *conversion)
{
	return g_memdup(&(struct gpu_state){ conversion, g_ptr_array_new() },
			sizeof(struct gpu_state));
}

static void free_queue(void *data)
{
	struct gpu_queue *queue = data;

	g_free(queue->device_name);
	g_ptr_array_unref(queue->lanes);
	g_free(queue);
}

static void free_lane(void *lane)
{
	g_array_unref(((struct gpu_lane *)lane)->items);
	g_free(lane);
}

static struct gpu_process *add_process(struct gpu_state *state, struct process *process)
{
	struct gpu_process *gpu = g_new(struct gpu_process, 1);

	*gpu = (struct gpu_process){
		.queues = g_hash_table_new_full(NULL, NULL, NULL, free_queue),
		.names = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.driver_threads = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
		.work = g_array_new(FALSE, FALSE, sizeof(struct gpu_item)),
		.ranges = g_array_new(FALSE, FALSE, sizeof(struct gpu_item)),
		.lanes = g_ptr_array_new_with_free_func(free_lane),
	};

	g_ptr_array_add(state->processes, process);
	state->conversion->needs_whole_job = true;
	return process->state[TRANSLATOR_gpu] = gpu;
}

static void define_queue(struct gpu_process *gpu, const struct record *record)
{
	const struct gpu_queue_definition *stored = record_as(record, struct gpu_queue_definition);

	if (!stored || stored->api >= GPU_APIS)
		return;

	struct gpu_queue queue = { stored->api,
				   stored->context,
				   stored->device,
				   stored->number,
				   g_strdup(record_text(record, sizeof *stored)),
				   g_ptr_array_new() };
	g_hash_table_insert(gpu->queues, GUINT_TO_POINTER(stored->id),
			    g_memdup(&queue, sizeof queue));
}

static void define_name(struct gpu_process *gpu, const struct record *record, uint32_t id)
{
	const char *text = record_text(record, sizeof id);
	const char *domain = record_text(record, sizeof id + strlen(text) + 1);
	struct gpu_name *name = g_malloc(sizeof *name + strlen(text) + strlen(domain) + 2);
	char *after = g_stpcpy(name->text, text) + 1;

	g_stpcpy(after, domain);
	name->domain = after;
	g_hash_table_insert(gpu->names, GUINT_TO_POINTER(id), name);
}

static void define(void *state, struct process *process, const struct record *record)
{
	struct gpu_process *gpu = gpu_process_of(process) ?: add_process(state, process);
	const uint32_t *number = record_as(record, uint32_t);

	if (record->kind == DEFINE_GPU_API && number && *number < GPU_APIS)
		gpu->apis |= 1U << *number;
	else if (record->kind == DEFINE_GPU_QUEUE)
		define_queue(gpu, record);
	else if (record->kind == DEFINE_GPU_NAME && number)
		define_name(gpu, record, *number);
	else if (record->kind == DEFINE_GPU_THREAD && number)
		g_array_append_val(gpu->driver_threads, *number);
	else if (record->kind == DEFINE_GPU_DRAINED)
		gpu->is_drained = true;
}

static bool is_job_wide(unsigned kind)
{
	return kind == DEFINE_GPU_API;
}

/* Without its API's definition, a queue would have no window. */
static gboolean lacks_api(void *id, void *queue, void *gpu)
{
	return !(((struct gpu_process *)gpu)->apis >> ((struct gpu_queue *)queue)->api & 1);
}

static void unify(void *data)
{
	const struct gpu_state *state = data;

	for (guint i = 0; i < state->processes->len; i++) {
		struct process *process = state->processes->pdata[i];
		struct gpu_process *gpu = gpu_process_of(process);

		if (!process->spool)
			continue;
		for (guint n = 0; n < gpu->driver_threads->len; n++) {
			struct track *track = process_track(
				process, g_array_index(gpu->driver_threads, uint32_t, n));

			if (track)
				track->started_by_driver = true;
		}
		g_hash_table_foreach_remove(gpu->queues, lacks_api, gpu);
		gpu_scan(process);
		gpu_add_lanes(process);
	}
}

static void prepare(void *data)
{
	struct gpu_state *state = data;

	if (!state->processes->len)
		return;
	state->launch = registry_parameter(state->conversion->registry, PARAMETER_LAUNCH,
					   OTF2_PARAMETER_TYPE_UINT64);
	gpu_number_windows(state->conversion);
	for (guint i = 0; i < state->processes->len; i++)
		gpu_align(state->processes->pdata[i]);
}

static void event(void *state, struct track *track, const struct record *record)
{
	if (record->kind == EVENT_GPU_LAUNCH && gpu_process_of(track->process))
		OTF2_EvtWriter_ParameterUnsignedInt(track->writer, NULL, track->now,
						    ((struct gpu_state *)state)->launch,
						    record->argument);
}

static void settle_track(void *state, struct track *track)
{
	if (track->state[TRANSLATOR_gpu])
		gpu_write_lane(track->state[TRANSLATOR_gpu]);
}

/* A CUDA call that is only captured in a graph has no work either, so there the count is a bound.
 */
static void describe(void *data)
{
	const struct gpu_state *state = data;

	for (guint i = 0; i < state->processes->len; i++) {
		struct process *process = state->processes->pdata[i];
		const struct gpu_process *gpu = gpu_process_of(process);
		bool uses_cuda = gpu->apis != 1U << GPU_OPENCL;
		g_autofree char *count = text_count(gpu->undelivered);

		if (gpu->undelivered && !gpu->is_drained)
			process_note(process,
				     "the device had not reported on %s%s of its launches when the "
				     "recording ended, so their work is missing",
				     uses_cuda ? "up to " : "", count);
	}
}

static void write_definitions(void *state, OTF2_GlobalDefWriter *writer)
{
	gpu_write_windows(((struct gpu_state *)state)->conversion, writer);
}

static void finish(void *data)
{
	struct gpu_state *state = data;

	for (guint i = 0; i < state->processes->len; i++) {
		struct gpu_process *gpu = gpu_process_of(state->processes->pdata[i]);

		g_hash_table_unref(gpu->queues);
		g_hash_table_unref(gpu->names);
		g_array_unref(gpu->driver_threads);
		g_array_unref(gpu->work);
		g_array_unref(gpu->ranges);
		g_ptr_array_unref(gpu->lanes);
		g_free(gpu);
	}
	g_ptr_array_unref(state->processes);
	g_free(state);
}

const struct translator gpu_translator = {
	.start = start,
	.define = define,
	.is_job_wide = is_job_wide,
	.unify = unify,
	.prepare = prepare,
	.event = event,
	.settle_track = settle_track,
	.describe = describe,
	.write_definitions = write_definitions,
	.finish = finish,
};
