#include "tools/convert/interfaces/gpu/state.h"

enum {
	/* A device's clock may show one piece of work begin this many ns before the last has ended.
	 */
	CLOCK_GRAIN = 1000,
	MOST_LANES = 256, /* For one queue. */
};

static int earliest_first(const void *left, const void *right)
{
	const struct gpu_item *a = left, *b = right;

	return (a->begin > b->begin) - (a->begin < b->begin);
}

static void name_track(struct track *track, const struct gpu_queue *queue, guint earlier_lanes)
{
	const char *api = queue ? gpu_apis[queue->api].name : NULL;
	g_autofree char *name =
		queue ? g_strdup_printf("%s[%u:%u]", api, queue->device, queue->number)
		      : g_strdup("NVTX ranges");

	track->name = earlier_lanes ? g_strdup_printf("%s (%u)", name, earlier_lanes + 1)
				    : g_strdup(name);
	track->type = queue ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM : OTF2_LOCATION_TYPE_UNKNOWN;
	if (!queue)
		return;
	track->paradigm = gpu_apis[queue->api].paradigm;
	track->context = g_strdup_printf("%s Context %u", api, queue->context);
	track->device = *queue->device_name ? g_strdup(queue->device_name) : NULL;
}

static struct gpu_lane *add_lane(struct process *process, const struct gpu_queue *queue,
				 GPtrArray *lanes)
{
	struct gpu_lane *lane = g_new(struct gpu_lane, 1);
	struct track *track = track_new(process, STREAM_THREAD);

	*lane = (struct gpu_lane){ track, queue, g_array_new(FALSE, FALSE, sizeof(guint)) };
	name_track(track, queue, lanes->len);
	track->state[TRANSLATOR_gpu] = lane;
	g_ptr_array_add(process->tracks, track);
	g_ptr_array_add(gpu_process_of(process)->lanes, lane);
	g_ptr_array_add(lanes, lane);
	return lane;
}

static void place(struct process *process, const struct gpu_queue *queue, GPtrArray *lanes,
		  const GArray *items, guint index)
{
	const struct gpu_item *item = &g_array_index(items, struct gpu_item, index);
	uint64_t begin = item->begin + (queue ? CLOCK_GRAIN : 0);
	guint free = 0;

	while (free < lanes->len && ((struct gpu_lane *)lanes->pdata[free])->free_from > begin)
		free++;
	if (free == MOST_LANES) {
		free = index % MOST_LANES;
		process_note(process, "over %d of its %s overlapped, so some are shown too short",
			     MOST_LANES, queue ? "kernels and copies" : "NVTX ranges");
	}

	struct gpu_lane *lane =
		free < lanes->len ? lanes->pdata[free] : add_lane(process, queue, lanes);
	lane->free_from = MAX(lane->free_from, item->end);
	g_array_append_val(lane->items, index);
}

void gpu_add_lanes(struct process *process)
{
	struct gpu_process *gpu = gpu_process_of(process);
	g_autoptr(GPtrArray) range_lanes = g_ptr_array_new();

	g_array_sort(gpu->work, earliest_first);
	for (guint i = 0; i < gpu->work->len; i++) {
		const struct gpu_queue *queue =
			gpu_queue_of(gpu, &g_array_index(gpu->work, struct gpu_item, i));

		place(process, queue, queue->lanes, gpu->work, i);
	}
	g_array_sort(gpu->ranges, earliest_first);
	for (guint i = 0; i < gpu->ranges->len; i++)
		place(process, NULL, range_lanes, gpu->ranges, i);
}

/* A device's clock is an offset from the host's, and may drift. Each item bounds that offset, which
 * is moved no further than it must be. So lengths stay as the device measured them, and nothing
 * begins before its launch or ends after the program knew that it had. */
static void align_item(const struct process *process, struct gpu_item *item, int64_t *offset)
{
	int64_t least = (int64_t)(process_time(process, item->earliest) - item->mark);
	int64_t most = MIN((int64_t)(process_time(process, item->latest) - item->mark),
			   (int64_t)(process_time(process, item->seen) - item->end));

	*offset = MAX(least, MIN(*offset, most));
	item->begin = (uint64_t)MAX((int64_t)(item->begin + (uint64_t)*offset), 0);
	item->end = (uint64_t)MAX((int64_t)(item->end + (uint64_t)*offset), 0);
}

void gpu_align(struct process *process)
{
	const struct gpu_process *gpu = gpu_process_of(process);
	g_autoptr(GHashTable) offsets = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	for (guint i = 0; i < gpu->work->len; i++) {
		struct gpu_item *item = &g_array_index(gpu->work, struct gpu_item, i);
		const struct gpu_queue *queue = gpu_queue_of(gpu, item);
		void *device = GSIZE_TO_POINTER((size_t)queue->device * GPU_APIS + queue->api);
		int64_t *offset = g_hash_table_lookup(offsets, device);

		if (!offset)
			g_hash_table_insert(
				offsets, device,
				offset = g_memdup(&(int64_t){ INT64_MIN }, sizeof *offset));
		align_item(process, item, offset);
	}
	for (guint i = 0; i < gpu->ranges->len; i++) {
		struct gpu_item *range = &g_array_index(gpu->ranges, struct gpu_item, i);

		range->begin = process_time(process, range->begin);
		if (range->end != UINT64_MAX)
			range->end = process_time(process, range->end);
	}
}
