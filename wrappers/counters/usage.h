/* The CPU time and resident memory of the process, which any of its threads may record. Safe in
 * signal handlers. */
#pragma once

#include "shim/shim.h"

/* In a new process. */
void usage_start(void);

void usage_record(struct stream *stream, uint64_t time);

/* The same, but at most a hundred times a second. */
void usage_record_if_due(struct stream *stream, uint64_t time);
