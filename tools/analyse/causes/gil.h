/* What keeps Python's threads waiting for the GIL. */
#pragma once

#include "tools/analyse/waits/waits.h"

struct gil_blame {
	uint64_t waiting;
	/* The function that held it for most of that, or NULL; and the place and thread that did.
	 */
	const struct region *function;
	uint64_t for_function;
	const struct place *place;
	uint32_t holder;
	uint64_t shortest_run; /* With no GIL, the threads would still have to share their CPUs. */
};

struct gil_blame gil_blame(const struct run *run, const struct waits *waits);

/* By process, for the caller to free: whether its threads wait for the GIL much of the run. */
bool *gil_find_bound(const struct run *run, const struct waits *waits, uint64_t run_length);
