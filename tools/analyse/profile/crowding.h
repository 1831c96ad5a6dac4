/* Finds, from the samples, threads that had to share their CPUs. */
#pragma once

#include "tools/analyse/profile/run.h"

struct crowding {
	const struct location *location; /* Being read, */
	uint64_t latest;                 /* and the time of its latest sample. */
};

/* Takes EVENT_SAMPLE, and adds to the thread's summary. */
void crowding_add(struct crowding *crowding, struct run *run, const struct event *event);

/* The worst case, as a sentence for the caller to free; or NULL. */
char *crowding_describe(const struct run *run);
