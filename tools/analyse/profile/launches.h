/* The MPI launches of a trace: each mpirun, and each world that is spawned.
 *
 * Ranks are comparable only within a launch. So where a trace holds more than one launch and
 * nothing else, each is analysed again on its own for its findings and its critical path, and so
 * is what ran outside them all. */
#pragma once

#include "tools/analyse/analysis.h"

enum {
	NO_LAUNCH = 0 /* Launches count from 1, in the order of their ranks. */
};

struct launches {
	GPtrArray *processes; /* By launch, a GPtrArray: its ranks, and then their descendants. */
	uint32_t *of_process; /* By process index. */

	/* NULL unless they were analysed apart: */
	GArray *findings; /* struct finding */
	GArray *steps;    /* struct path_step */
};

struct launches *launches_new(const struct trace *trace);
void launches_free(struct launches *launches);

static inline uint32_t launches_count(const struct launches *launches)
{
	return launches->processes->len - 1;
}

/* Once all is read: whether the selection holds several launches, or one and other work. */
bool launches_are_apart(const struct analysis *analysis);

/* Fills `findings` and `steps`, and the threads' critical times. */
bool launches_analyse(struct analysis *analysis, GError **error);
