/* Locks: how long they were held and waited for, and who held them meanwhile. */
#pragma once

#include "tools/analyse/analysis.h"

/* One lock, or a group of short-lived ones that are reported together. */
struct lock {
	const struct process *process; /* The first that was found to use it. */
	uint32_t id;                   /* In that process. */
	bool is_shared;                /* With other processes. */
	bool is_group;
	uint64_t acquisitions, contended;
	uint64_t waiting, holding;
	const struct place *first_use;     /* NULL if its acquisitions were all only counted. */
	const struct lock_conflict *worst; /* NULL if it was never contended. */
	struct moment longest_wait;

	/* Private: */
	uint64_t first_used;
	bool has_counted_holds;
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
	GHashTable *states, *conflict_set;
	struct sorter *holds;
};

struct locks *locks_new(struct analysis *analysis);
void locks_free(struct locks *locks);
void locks_add(struct locks *locks, const struct event *event);
bool locks_finish(struct locks *locks, GError **error);

/* Its symbol, or else its number and where it was first used. The caller frees it. */
char *lock_name(const struct lock *lock);
