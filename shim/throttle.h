/* Finds the regions that are too short and too frequent to be worth their events. It reads each
 * full chunk, so the fast path keeps no statistics. */
#pragma once

#include "shim/point_table.h"

extern __attribute__((visibility("hidden"))) uint32_t throttle_rounds;

/* Rises each time that points have been throttled. It is odd while only some of a region's are. */
SHIM_INLINE uint32_t throttle_round(void)
{
	return __atomic_load_n(&throttle_rounds, __ATOMIC_ACQUIRE);
}

/* Makes a new point a candidate. Under the process's lock, as is the next. */
void throttle_watch(uint32_t point, uint32_t region, bool function);

/* Has the point counted if its region is throttled. */
void throttle_apply(struct point *point);

/* Learns from a chunk that holds `events`, and throttles what has earned it. Signals are blocked.
 */
void throttle_observe(const struct chunk_header *chunk, size_t events);
