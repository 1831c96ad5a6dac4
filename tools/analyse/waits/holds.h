/* The times at which a lock was held, and which of them kept another thread waiting. */
#pragma once

#include "tools/analyse/waits/lock.h"

struct hold {
	struct sort_key key; /* When it was acquired, and its order. */
	uint64_t requested, released;
	struct lock_state *state;
	uint32_t location, node;
	bool found_free; /* Its call saw that nobody had the lock. */
	bool abandoned;  /* It has no release, so it is taken to last as long as its thread. */
};

/* What can be held by one thread at a time. */
struct lock_state {
	const struct process *process; /* NULL if `id` is that of a shared lock. */
	OTF2_Paradigm paradigm;
	uint64_t id;
	struct lock *lock;
	/* While reading: the hold of the thread being read, and how deeply it is nested. */
	struct hold open;
	uint32_t nesting;
	struct hold last_abandoned;
	/* While finishing: the latest holds, each shorter than the one before it. */
	GArray *recent;
};

static inline uint64_t hold_selected_length(const struct locks *locks, const struct hold *hold)
{
	if (!locks->run->threads[hold->location].selected)
		return 0;
	return selection_overlap(locks->run->selection, hold->key.major, hold->released);
}

/* Takes all holds, in order of acquisition. */
void holds_judge(struct locks *locks, const struct hold *hold);
