#include "tools/convert/interfaces/gpu/state.h"

#include "tools/spool/reader.h"

#include <stdlib.h>

struct scan {
	struct gpu_process *gpu;
	GArray *launched, *delivered; /* Launches, as uint32_t. */
	GHashTable *range_ends;       /* From an id to ticks. */
};

static void add_work(struct scan *scan, const struct gpu_work *work, uint64_t seen)
{
	struct gpu_item item = { work->begin,  work->end, work->mark,          work->earliest,
				 work->latest, seen,      work->name_or_bytes, work->launch,
				 work->queue,  work->kind };

	g_array_append_val(scan->delivered, work->launch);
	if (work->begin && work->end >= work->begin && work->kind < GPU_WORK_KINDS &&
	    gpu_queue_of(scan->gpu, &item))
		g_array_append_val(scan->gpu->work, item);
}

static void take(struct scan *scan, const struct record *record)
{
	const struct gpu_range *range = record_as(record, struct gpu_range);

	if (record->kind == EVENT_GPU_LAUNCH)
		g_array_append_val(scan->launched, record->argument);
	else if (record->kind == EVENT_GPU_WORK && record_as(record, struct gpu_work))
		add_work(scan, record->payload, record->ticks);
	else if (record->kind == EVENT_GPU_RANGE_START && range)
		g_array_append_vals(scan->gpu->ranges,
				    &(struct gpu_item){ record->ticks, .mark = range->id,
							.name_or_bytes = range->name },
				    1);
	else if (record->kind == EVENT_GPU_RANGE_END && range)
		g_hash_table_insert(scan->range_ends, GSIZE_TO_POINTER(range->id),
				    GSIZE_TO_POINTER(record->ticks));
}

static void end_ranges(const struct scan *scan)
{
	for (guint i = 0; i < scan->gpu->ranges->len; i++) {
		struct gpu_item *range = &g_array_index(scan->gpu->ranges, struct gpu_item, i);
		uint64_t end = GPOINTER_TO_SIZE(
			g_hash_table_lookup(scan->range_ends, GSIZE_TO_POINTER(range->mark)));

		range->end = end ? MAX(end, range->begin) : UINT64_MAX;
	}
}

static int lowest_first(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

static uint64_t count_undelivered(const struct scan *scan)
{
	GArray *delivered = scan->delivered;
	uint64_t count = 0;

	g_array_sort(delivered, lowest_first);
	for (guint i = 0; i < scan->launched->len; i++)
		count += !delivered->len ||
			 !bsearch(&g_array_index(scan->launched, uint32_t, i), delivered->data,
				  delivered->len, sizeof(uint32_t), lowest_first);
	return count;
}

void gpu_scan(struct process *process)
{
	g_autoptr(GArray) launched = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	g_autoptr(GArray) delivered = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	g_autoptr(GHashTable) range_ends = g_hash_table_new(NULL, NULL);
	struct scan scan = { gpu_process_of(process), launched, delivered, range_ends };
	struct spool_reader reader = spool_reader_open(process->spool);

	for (guint i = 0; i < process->tracks->len; i++) {
		const GArray *chunks = ((const struct track *)process->tracks->pdata[i])->chunks;

		for (guint n = 0; n < chunks->len; n++) {
			spool_reader_load(&reader, &g_array_index(chunks, struct chunk, n));
			for (struct record record; spool_reader_next(&reader, &record);)
				if (kind_is_extended(record.kind))
					take(&scan, &record);
		}
	}
	spool_reader_close(&reader);
	end_ranges(&scan);
	scan.gpu->undelivered = count_undelivered(&scan);
}
