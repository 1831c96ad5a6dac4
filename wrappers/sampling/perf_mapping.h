/* A perf event of the calling thread that has no descriptor: its mapping keeps it alive. A forked
 * child does not inherit it. */
#pragma once

#include <linux/perf_event.h>
#include <stddef.h>

/* Maps so many pages of it, to be read only. It sends `signal` at each overflow, unless that is 0.
 * Returns NULL if the kernel refuses. Keeps errno. */
const struct perf_event_mmap_page *perf_mapping_open(const struct perf_event_attr *attributes,
						     size_t pages, int signal);
void perf_mapping_close(const struct perf_event_mmap_page *mapping, size_t pages);
