/* What is known of the locks. */
#pragma once

#include "tools/analyse/waits/dependencies.h"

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
	uint32_t index;
	OTF2_Paradigm paradigm;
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
	struct run *run;
	struct dependencies *dependencies;
	GPtrArray *held; /* By the thread being read, the latest last. */
	GHashTable *states, *conflict_set;
	struct sorter *holds;
};
