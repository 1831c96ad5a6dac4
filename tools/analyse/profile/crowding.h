/* Finds, from the samples, threads that had to share their CPUs. */
#pragma once

#include "tools/analyse/profile/run.h"

struct crowding {
	const struct location *location; /* Being read, */
	uint64_t latest;                 /* and the time of its latest sample. */
};

/* Takes EVENT_SAMPLE, and adds to the thread's summary. */
void crowding_add(struct crowding *crowding, struct run *run, const struct event *event);

/* How many CPUs the working threads may use between them; 0 if the samples do not tell. */
uint32_t crowding_count_cpus(const struct run *run);

/* The worst case, as a sentence for the caller to free; or NULL. */
char *crowding_describe(const struct run *run);
