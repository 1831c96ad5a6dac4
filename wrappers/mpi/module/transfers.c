#include "wrappers/mpi/module/transfers.h"

#include "wrappers/mpi/module/index.h"

#include <pthread.h>
#include <stdlib.h>

struct open_transfers {
	struct index_entry by_target, by_window;
	const void *thread;
	uint64_t latest; /* When the last of them was issued. */
	uint32_t id;
	bool is_get, complete_here;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct index all_open;

static struct open_transfers *find_own(struct index_key key, bool is_get)
{
	struct index_entry *oldest = index_oldest(&all_open, key);

	for (struct index_entry *entry = oldest; entry;
	     entry = entry->newer == oldest ? NULL : entry->newer) {
		struct open_transfers *open = INDEX_OWNER(entry, struct open_transfers, by_target);

		if (open->thread == &this_thread && open->is_get == is_get)
			return open;
	}
	return NULL;
}

static struct open_transfers *add(struct index_key key, bool is_get)
{
	struct open_transfers *open = malloc(sizeof *open);

	if (!open)
		return NULL;
	*open = (struct open_transfers){ .thread = &this_thread,
					 .id = requests_new_id(),
					 .is_get = is_get };
	index_add(&all_open, &open->by_target, key);
	index_add(&all_open, &open->by_window, (struct index_key){ key.major, EVERY_TARGET });
	return open;
}

uint32_t transfers_open(struct mpi_call *call, uint32_t window, uint32_t target, bool is_get)
{
	struct index_key key = { window, target };
	uint32_t id = 0;

	if (!threads_may_share_windows || !span_recorded(&call->span))
		return 0;
	pthread_mutex_lock(&lock);

	struct open_transfers *open = find_own(key, is_get) ?: add(key, is_get);

	if (open) {
		open->latest = call->span.time;
		open->complete_here = false;
		id = open->id;
	}
	pthread_mutex_unlock(&lock);
	return id;
}

void transfers_sync_begin(struct mpi_call *call)
{
	if (threads_may_share_windows)
		call->since = span_recorded(&call->span) ? call->span.time : clock_ticks();
}

static void complete(struct mpi_call *call, struct open_transfers *open,
		     enum mpi_completion completion)
{
	struct mpi_transfers_done done = {
		.window = open->by_target.key.major,
		.id = open->id,
		.here = !open->complete_here,
		.remotely = open->is_get || completion == COMPLETE_EVERYWHERE,
	};

	/* What another thread issued during the synchronisation may have come too late for it. */
	if (open->thread != &this_thread && open->latest > call->since)
		return;
	if (done.here || done.remotely)
		span_put(&call->span, EVENT_MPI_TRANSFERS_DONE, &done, sizeof done);
	open->complete_here = true;
	if (open->is_get || completion != COMPLETE_LOCALLY) {
		index_remove(&all_open, &open->by_target);
		index_remove(&all_open, &open->by_window);
		free(open);
	}
}

void transfers_complete(struct mpi_call *call, uint32_t window, uint32_t target,
			enum mpi_completion completion)
{
	if (!threads_may_share_windows)
		return;
	pthread_mutex_lock(&lock);

	struct index_entry *next = index_oldest(&all_open, (struct index_key){ window, target });
	const struct index_entry *newest = next ? next->older : NULL;

	while (next) {
		struct index_entry *entry = next;

		next = entry == newest ? NULL : entry->newer;
		complete(call,
			 target == EVERY_TARGET
				 ? INDEX_OWNER(entry, struct open_transfers, by_window)
				 : INDEX_OWNER(entry, struct open_transfers, by_target),
			 completion);
	}
	pthread_mutex_unlock(&lock);
}
