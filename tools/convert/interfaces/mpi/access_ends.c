/* File accesses that one thread issues and another completes. Readers pair an operation's records
 * within a location, so the end goes to the issuing thread, at the time when the other saw it. */
#include "tools/convert/interfaces/mpi/state.h"

struct access_end {
	uint64_t key; /* As the issuing track knows the access. */
	OTF2_TimeStamp time;
	uint64_t bytes;
};

struct search {
	const struct process *process;
	uint32_t stream;
	GHashTable *open; /* The requests of the accesses that this stream has begun. */
	GHashTable *ends; /* struct access_end, by request. */
};

static void take_event(void *data, uint32_t stream, const struct record *record)
{
	struct search *search = data;
	const struct mpi_file_access *access = record_as(record, struct mpi_file_access);

	if (!access)
		return;
	if (stream != search->stream)
		g_hash_table_remove_all(search->open);
	search->stream = stream;

	void *request = GUINT_TO_POINTER(access->request);

	if (record->kind == EVENT_MPI_ACCESS_BEGIN) {
		g_hash_table_add(search->open, request);
	} else if (record->kind == EVENT_MPI_ACCESS_DONE &&
		   !g_hash_table_remove(search->open, request)) {
		struct access_end end = { 0, process_time(search->process, record->ticks),
					  access->bytes };

		g_hash_table_insert(search->ends, request, g_memdup(&end, sizeof end));
	}
}

/* The first track that asks reads the process's events, so other programs pay nothing. */
static GHashTable *foreign_ends(const struct process *process)
{
	struct mpi_rank *rank = process->state[TRANSLATOR_mpi];

	if (g_once_init_enter(&rank->foreign_ends)) {
		g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);
		struct search search = { process, 0, open,
					 g_hash_table_new_full(NULL, NULL, NULL, g_free) };

		mpi_scan(process, take_event, &search);
		g_once_init_leave(&rank->foreign_ends, search.ends);
	}
	return rank->foreign_ends;
}

static int by_time(const void *left, const void *right, void *unused)
{
	const struct access_end *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->key > b->key) - (a->key < b->key);
}

static gboolean take_first(void *end, void *unused, void *first)
{
	*(void **)first = end;
	return TRUE;
}

static const struct access_end *earliest_of(GTree *ends)
{
	void *first = NULL;

	g_tree_foreach(ends, take_first, &first);
	return first;
}

/* Ends the accesses that are due by `until`, but moves the track no further than `latest`. */
static void end_due(struct track *track, OTF2_TimeStamp until, OTF2_TimeStamp latest)
{
	struct mpi_track *open = mpi_track(track);

	for (const struct access_end *end; (end = earliest_of(open->due_ends));) {
		OTF2_TimeStamp time = MIN(end->time, latest);

		if (end->time > until)
			return;
		if (open->other_merge)
			open->other_merge(track, time);
		track->now = MAX(track->now, time);
		mpi_end_access(track, end->key, end->bytes);
		g_tree_remove(open->due_ends, end);
	}
}

static void merge_until(struct track *track, OTF2_TimeStamp until)
{
	end_due(track, until, until);
	if (mpi_track(track)->other_merge)
		mpi_track(track)->other_merge(track, until);
}

void mpi_await_foreign_end(struct track *track, uint64_t key)
{
	struct mpi_track *open = mpi_track(track);

	__atomic_store_n(&track->process->conversion->needs_whole_job, true, __ATOMIC_RELAXED);

	const struct access_end *found =
		g_hash_table_lookup(foreign_ends(track->process), GUINT_TO_POINTER((uint32_t)key));

	if (!found)
		return;
	if (!open->due_ends) {
		open->due_ends = g_tree_new_full(by_time, NULL, g_free, NULL);
		open->other_merge = track->merge;
		track->merge = merge_until;
	}

	struct access_end end = { key, found->time, found->bytes };

	g_tree_insert(open->due_ends, g_memdup(&end, sizeof end), NULL);
}

void mpi_settle_foreign_ends(void *state, struct track *track)
{
	const struct mpi_track *open = track->state[TRANSLATOR_mpi];

	if (open && open->due_ends)
		end_due(track, UINT64_MAX, track->ended ? track->now : track->process->end);
}
