#include "tools/base/sorter.h"

#include "tools/base/scratch.h"

enum {
	BLOCK_BYTES = 1 << 20,      /* Sorted in memory, then written as one run. */
	MERGE_BYTES = 1 << 20,      /* Shared by the runs while they are merged, */
	LEAST_BUFFERED_RECORDS = 32 /* unless that leaves each fewer than this. */
};

/* A sorted stretch of the file, and the part of it that is in memory. */
struct run {
	off_t offset, end;
	char *buffer, *next, *filled;
};

struct sorter {
	size_t record_bytes;
	GArray *block;
	bool block_is_sorted;
	struct scratch file;
	GArray *runs;

	bool reading;
	guint position;    /* In the block, if there is no file. */
	struct run **heap; /* The runs with records left; the least record first. */
	guint heap_size;
	size_t buffer_bytes;
};

struct sorter *sorter_new(size_t record_bytes)
{
	struct sorter *sorter = g_new0(struct sorter, 1);

	sorter->record_bytes = record_bytes;
	sorter->block = g_array_new(FALSE, FALSE, record_bytes);
	sorter->block_is_sorted = true;
	sorter->file = SCRATCH_EMPTY;
	sorter->runs = g_array_new(FALSE, FALSE, sizeof(struct run));
	return sorter;
}

void sorter_free(struct sorter *sorter)
{
	if (!sorter)
		return;
	for (guint i = 0; i < sorter->runs->len; i++)
		g_free(g_array_index(sorter->runs, struct run, i).buffer);
	scratch_close(&sorter->file);
	g_array_unref(sorter->runs);
	g_array_unref(sorter->block);
	g_free(sorter->heap);
	g_free(sorter);
}

static int compare_keys(const void *left, const void *right)
{
	const struct sort_key *a = left, *b = right;

	if (a->major != b->major)
		return a->major < b->major ? -1 : 1;
	return (a->minor > b->minor) - (a->minor < b->minor);
}

static void sort_block(struct sorter *sorter)
{
	if (!sorter->block_is_sorted)
		g_array_sort(sorter->block, compare_keys);
	sorter->block_is_sorted = true;
}

static void write_run(struct sorter *sorter)
{
	struct run run = { .offset = sorter->file.bytes };

	sort_block(sorter);
	scratch_append(&sorter->file, sorter->block->data,
		       sorter->block->len * sorter->record_bytes);
	run.end = sorter->file.bytes;
	g_array_append_val(sorter->runs, run);
	g_array_set_size(sorter->block, 0);
}

void sorter_add(struct sorter *sorter, const void *record)
{
	GArray *block = sorter->block;
	size_t used = block->len * sorter->record_bytes;

	if (used && compare_keys(block->data + used - sorter->record_bytes, record) > 0)
		sorter->block_is_sorted = false;
	g_array_append_vals(block, record, 1);
	if (used + 2 * sorter->record_bytes > BLOCK_BYTES)
		write_run(sorter);
}

/* Returns false if the run has no more. */
static bool refill(struct sorter *sorter, struct run *run)
{
	ssize_t bytes = MIN((off_t)sorter->buffer_bytes, run->end - run->offset);

	if (bytes == 0 || !scratch_read(&sorter->file, run->buffer, bytes, run->offset))
		return false;
	run->offset += bytes;
	run->next = run->buffer;
	run->filled = run->buffer + bytes;
	return true;
}

static bool comes_first(const struct run *a, const struct run *b)
{
	int order = compare_keys(a->next, b->next);

	return order ? order < 0 : a < b;
}

static void sift_down(struct sorter *sorter, guint at)
{
	struct run **heap = sorter->heap;

	for (guint child; (child = 2 * at + 1) < sorter->heap_size; at = child) {
		if (child + 1 < sorter->heap_size && comes_first(heap[child + 1], heap[child]))
			child++;
		if (!comes_first(heap[child], heap[at]))
			return;

		struct run *parent = heap[at];
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

static void start_merge(struct sorter *sorter)
{
	write_run(sorter);
	g_array_unref(sorter->block);
	sorter->block = g_array_new(FALSE, FALSE, sorter->record_bytes);

	size_t records = MERGE_BYTES / sorter->record_bytes / sorter->runs->len;
	sorter->buffer_bytes = MAX(records, LEAST_BUFFERED_RECORDS) * sorter->record_bytes;
	sorter->heap = g_new(struct run *, sorter->runs->len);
	sorter->heap_size = 0;
	for (guint i = 0; i < sorter->runs->len && !sorter->file.failure; i++) {
		struct run *run = &g_array_index(sorter->runs, struct run, i);

		run->buffer = g_malloc(sorter->buffer_bytes);
		if (refill(sorter, run))
			sorter->heap[sorter->heap_size++] = run;
	}
	for (guint at = sorter->heap_size / 2; at-- > 0;)
		sift_down(sorter, at);
}

static void advance_merge(struct sorter *sorter)
{
	struct run *run = sorter->heap[0];

	run->next += sorter->record_bytes;
	if (run->next == run->filled && !refill(sorter, run))
		sorter->heap[0] = sorter->heap[--sorter->heap_size];
	sift_down(sorter, 0);
}

const void *sorter_next(struct sorter *sorter)
{
	if (sorter->runs->len == 0) {
		sort_block(sorter);
		if (sorter->position == sorter->block->len)
			return NULL;
		return sorter->block->data + sorter->position++ * sorter->record_bytes;
	}

	if (!sorter->reading)
		start_merge(sorter);
	else if (sorter->heap_size)
		advance_merge(sorter);
	sorter->reading = true;
	return sorter->heap_size && !sorter->file.failure ? sorter->heap[0]->next : NULL;
}

bool sorter_check(const struct sorter *sorter, GError **error)
{
	return scratch_check(&sorter->file, error);
}
