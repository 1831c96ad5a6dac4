/* Finds the regions that are too short and too frequent to be worth their events. It reads each
 * full chunk, so the fast path keeps no statistics. */
#pragma once

#include "shim/format.h"

struct throttle_verdict {
	bool throttled;
	bool function;
	uint32_t counter;
};

/* Makes a new point a candidate. Under the process's lock, as are the next two. */
void throttle_watch(uint32_t point, uint32_t region, bool function);

struct throttle_verdict throttle_verdict(uint32_t point);

void throttle_reset(void);

/* Learns from a chunk that holds `events`, and throttles what has earned it. Signals are blocked.
 */
void throttle_observe(const struct chunk_header *chunk, size_t events);
