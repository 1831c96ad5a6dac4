/* The MPI launches of a trace: each mpirun, and each world that is spawned. Ranks are comparable
 * only within a launch. */
#pragma once

#include "tools/analyse/profile/run.h"

enum {
	NO_LAUNCH = 0 /* Launches count from 1, in the order of their ranks. */
};

struct launches {
	GPtrArray *processes; /* By launch, a GPtrArray: its ranks, and then their descendants. */
	uint32_t *of_process; /* By process index. */
	GArray *links;        /* Private. */
};

struct launches *launches_new(const struct trace *trace);
void launches_free(struct launches *launches);

static inline uint32_t launches_count(const struct launches *launches)
{
	return launches->processes->len - 1;
}

/* Once all is read: the summed lives of a launch's working threads. */
uint64_t launches_thread_time(const struct launches *launches, const struct run *run,
			      uint32_t launch);

/* Likewise: whether the selection holds several launches, or one and other work. */
bool launches_are_apart(const struct launches *launches, const struct run *run);

/* Marks, by process index, a launch's `own` processes, and as `needed` also those that they may
 * have waited for. */
void launches_mark(const struct launches *launches, uint32_t launch, bool *own, bool *needed);
