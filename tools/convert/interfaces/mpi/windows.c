/* One-sided communication. A thread's open puts and atomics to one target share an id, and so do
 * its gets, until a synchronisation on that thread completes them. Where several threads may use
 * MPI, the process has given the ids and recorded the completions itself. */
#include "tools/convert/interfaces/mpi/state.h"

struct open_transfer {
	uint64_t id;
	bool complete_here;
};

static uint64_t key_of(OTF2_RmaWinRef window, uint32_t target, bool is_get)
{
	return (uint64_t)window << 33 | (uint64_t)target << 1 | is_get;
}

/* These ids lie above those of requests, and differ between the threads of a process. */
static uint64_t open_transfer(struct track *track, OTF2_RmaWinRef window, uint32_t target,
			      bool is_get)
{
	GTree *transfers = mpi_track(track)->transfers;
	void *key = GSIZE_TO_POINTER(key_of(window, target, is_get));
	struct open_transfer *open = g_tree_lookup(transfers, key);

	if (!open) {
		open = g_new(struct open_transfer, 1);
		open->id = ((uint64_t)track->stream << 40) + ++mpi_track(track)->transfer_count;
		g_tree_insert(transfers, key, open);
	}
	open->complete_here = false;
	return open->id;
}

struct key_search {
	uint64_t from, least;
};

static int steer_search(const void *key, const void *data)
{
	struct key_search *search = (struct key_search *)data;

	if (GPOINTER_TO_SIZE(key) < search->from)
		return 1;
	search->least = GPOINTER_TO_SIZE(key);
	return -1;
}

/* UINT64_MAX if there is none. */
static uint64_t least_key_from(GTree *tree, uint64_t from)
{
	struct key_search search = { from, UINT64_MAX };

	g_tree_search(tree, steer_search, &search);
	return search.least;
}

static void complete_transfers(struct track *track, OTF2_RmaWinRef window, uint32_t target,
			       enum mpi_completion completion)
{
	GTree *transfers = mpi_track(track)->transfers;
	uint64_t from = key_of(window, target == EVERY_TARGET ? 0 : target, false);
	uint64_t last = key_of(window, target, true);

	for (uint64_t key; (key = least_key_from(transfers, from)) <= last;) {
		struct open_transfer *open = g_tree_lookup(transfers, GSIZE_TO_POINTER(key));
		bool is_get = key & 1;

		if (!open->complete_here)
			OTF2_EvtWriter_RmaOpCompleteNonBlocking(track->writer, NULL, track->now,
								window, open->id);
		if (is_get || completion == COMPLETE_EVERYWHERE)
			OTF2_EvtWriter_RmaOpCompleteRemote(track->writer, NULL, track->now, window,
							   open->id);
		open->complete_here = true;
		if (is_get || completion != COMPLETE_LOCALLY)
			g_tree_remove(transfers, GSIZE_TO_POINTER(key));
		from = key + 1;
	}
}

static void start_transfer(struct track *track, OTF2_RmaWinRef window,
			   const struct mpi_transfer *transfer)
{
	static const OTF2_RmaAtomicType atomics[] = {
		[TRANSFER_ACCUMULATE] = OTF2_RMA_ATOMIC_TYPE_ACCUMULATE,
		[TRANSFER_FETCH_AND_ACCUMULATE] = OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE,
		[TRANSFER_COMPARE_AND_SWAP] = OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP,
	};
	bool is_get = transfer->kind == TRANSFER_GET;
	uint64_t id = transfer->request ?: open_transfer(track, window, transfer->target, is_get);

	if (transfer->kind == TRANSFER_PUT)
		OTF2_EvtWriter_RmaPut(track->writer, NULL, track->now, window, transfer->target,
				      transfer->sent, id);
	else if (is_get)
		OTF2_EvtWriter_RmaGet(track->writer, NULL, track->now, window, transfer->target,
				      transfer->received, id);
	else
		OTF2_EvtWriter_RmaAtomic(track->writer, NULL, track->now, window, transfer->target,
					 atomics[transfer->kind], transfer->sent,
					 transfer->received, id);
}

void mpi_put_transfer(struct track *track, unsigned kind, const struct mpi_transfer *transfer)
{
	const struct mpi_view *view = mpi_track_view(track, transfer->window, MPI_OBJECT_WINDOW);

	if (!view || transfer->target >= view->peers || transfer->kind > TRANSFER_COMPARE_AND_SWAP)
		return;

	OTF2_RmaWinRef window = view->object->ref;

	if (kind == EVENT_MPI_TRANSFER) {
		start_transfer(track, window, transfer);
		return;
	}
	OTF2_EvtWriter_RmaOpCompleteNonBlocking(track->writer, NULL, track->now, window,
						transfer->request);
	if (transfer->kind == TRANSFER_GET)
		OTF2_EvtWriter_RmaOpCompleteRemote(track->writer, NULL, track->now, window,
						   transfer->request);
}

void mpi_put_transfers_done(struct track *track, const struct mpi_transfers_done *done)
{
	const struct mpi_view *view = mpi_track_view(track, done->window, MPI_OBJECT_WINDOW);

	if (view && done->here)
		OTF2_EvtWriter_RmaOpCompleteNonBlocking(track->writer, NULL, track->now,
							view->object->ref, done->id);
	if (view && done->remotely)
		OTF2_EvtWriter_RmaOpCompleteRemote(track->writer, NULL, track->now,
						   view->object->ref, done->id);
}

static void sync_with_target(struct track *track, OTF2_RmaWinRef window,
			     const struct mpi_sync *sync)
{
	if (sync->kind == SYNC_LOCK_SHARED || sync->kind == SYNC_LOCK_EXCLUSIVE) {
		OTF2_EvtWriter_RmaRequestLock(
			track->writer, NULL, track->now, window, sync->partner, 0,
			sync->kind == SYNC_LOCK_SHARED ? OTF2_LOCK_SHARED : OTF2_LOCK_EXCLUSIVE);
		return;
	}
	complete_transfers(track, window, sync->partner,
			   sync->kind == SYNC_FLUSH_LOCAL ? COMPLETE_LOCALLY : COMPLETE_EVERYWHERE);
	if (sync->kind == SYNC_UNLOCK)
		OTF2_EvtWriter_RmaReleaseLock(track->writer, NULL, track->now, window,
					      sync->partner, 0);
}

static void sync_with_group(struct track *track, OTF2_RmaWinRef window, const struct mpi_sync *sync)
{
	const struct mpi_view *group = mpi_track_view(track, sync->partner, MPI_OBJECT_GROUP);
	OTF2_RmaSyncLevel level = OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY;

	if (sync->kind == SYNC_EPOCH_OPEN)
		level = OTF2_RMA_SYNC_LEVEL_PROCESS;
	else if (sync->kind == SYNC_EXPOSURE_GOES_ON)
		level = OTF2_RMA_SYNC_LEVEL_NONE;
	else if (sync->kind == SYNC_ACCESS_CLOSE)
		complete_transfers(track, window, EVERY_TARGET, COMPLETE_EPOCH);
	if (group)
		OTF2_EvtWriter_RmaGroupSync(track->writer, NULL, track->now, level, window,
					    group->object->ref);
}

void mpi_put_sync(struct track *track, const struct mpi_sync *sync)
{
	const struct mpi_view *view = mpi_track_view(track, sync->window, MPI_OBJECT_WINDOW);

	if (!view)
		return;
	if (sync->kind >= SYNC_EPOCH_OPEN)
		sync_with_group(track, view->object->ref, sync);
	else if (sync->partner < view->peers || sync->partner == EVERY_TARGET)
		sync_with_target(track, view->object->ref, sync);
}

void mpi_end_window_collective(struct track *track, OTF2_RmaWinRef window,
			       OTF2_CollectiveOp operation, bool succeeded)
{
	bool is_fence = operation == OTF2_COLLECTIVE_OP_BARRIER;
	bool creates = operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE ||
		       operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE_AND_ALLOCATE;

	if (succeeded && is_fence)
		complete_transfers(track, window, EVERY_TARGET, COMPLETE_EPOCH);
	else if (succeeded && creates)
		OTF2_EvtWriter_RmaWinCreate(track->writer, NULL, track->now, window);
	else if (succeeded)
		OTF2_EvtWriter_RmaWinDestroy(track->writer, NULL, track->now, window);
	OTF2_EvtWriter_RmaCollectiveEnd(track->writer, NULL, track->now, operation,
					OTF2_RMA_SYNC_LEVEL_PROCESS |
						(is_fence ? OTF2_RMA_SYNC_LEVEL_MEMORY : 0),
					window, OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}
