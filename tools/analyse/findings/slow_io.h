/* Findings on how the program reads, writes and flushes. */
#pragma once

#include "tools/analyse/findings/finder.h"

/* These, and then those of slow_metadata.h. */
void find_slow_io(struct finder *finder);

/* If `process` alone moves nearly all that the ranks read or write, in at least half of `time`: a
 * sentence that says so. Else NULL. */
const char *slow_io_describe_funnel(struct finder *finder, const struct process *process,
				    uint64_t time);
