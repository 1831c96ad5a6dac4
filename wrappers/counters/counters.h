/* The perf events of --counters, which each thread counts for itself. */
#pragma once

#include "shim/shim.h"

/* Defines them in a new spool, and starts the calling thread's. */
void counters_start_process(void);

void counters_start_thread(void);
void counters_stop_thread(void);

/* Appends the calling thread's values, if it has counters. Safe in a signal handler. */
void counters_record(struct stream *stream, unsigned kind, uint64_t time);
