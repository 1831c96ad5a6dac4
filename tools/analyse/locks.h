/* Locks: how long they were held and waited for, and who held them meanwhile. */
#pragma once

#include "tools/analyse/analysis.h"

struct lock {
	const struct process *process;
	OTF2_Paradigm paradigm;
	uint32_t id;
	uint64_t acquisitions, contended;
	uint64_t waiting, holding;
	const struct place *first_use;
	const struct lock_conflict *worst; /* NULL if it was never contended. */
	struct moment longest_wait;

	struct lock_state *state; /* Private. */
};

/* The waits at one place for a lock that one thread had taken at another. */
struct lock_conflict {
	const struct lock *lock;
	const struct place *place;
	const struct place *holder_place; /* NULL if the trace lacks the holder. */
	uint32_t holder;                  /* A location. */
	uint64_t count, time;
};

struct locks {
	GPtrArray *all;       /* struct lock */
	GPtrArray *conflicts; /* struct lock_conflict */

	/* Private: */
	struct analysis *analysis;
	GHashTable *lock_set, *conflict_set;
	struct sorter *holds;
};

struct locks *locks_new(struct analysis *analysis);
void locks_free(struct locks *locks);
void locks_add(struct locks *locks, const struct event *event);
bool locks_finish(struct locks *locks, GError **error);

/* Its symbol, or else its number and where it was first used. The caller frees it. */
char *lock_name(const struct lock *lock);
