/* Finds the regions that are too short and too frequent to be worth their events. It reads each
 * full chunk, so the fast path keeps no statistics. */
#pragma once

#include "shim/point_table.h"

/* Makes a new point a candidate. Under the process's lock, as is the next. */
void throttle_watch(uint32_t point, uint32_t region, bool function);

/* Has the point counted if its region is throttled. */
void throttle_apply(struct point *point);

/* Learns from a chunk that holds `events`, and throttles what has earned it. Signals are blocked.
 */
void throttle_observe(const struct chunk_header *chunk, size_t events);
