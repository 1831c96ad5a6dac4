/* Lanes: threads that follow each other, as they could on one processor. A program that starts new
 * threads at every step has as many lanes as it has threads at once. */
#pragma once

#include "tools/analyse/profile/run.h"

/* Gives each of `threads`, which are struct thread_summary, the lowest lane that is free as it
 * starts. Lanes count from 0. The caller frees the result, which is in the order of `threads`. */
uint32_t *lanes_assign(const GPtrArray *threads, uint32_t *lane_count);
