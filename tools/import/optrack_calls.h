/* The records of a log as balanced calls.
 *
 * A session that reuses a log overwrites it from the start, so older records can follow newer
 * ones. Each step back in time therefore starts a segment, with a call stack of its own. */
#pragma once

#include "tools/import/optrack_log.h"

enum {
	OPTRACK_MOST_SEGMENTS = 1000 /* In one log. Later steps back in time are flattened. */
};

/* Within a segment time never falls, and every enter gets its leave. */
struct optrack_call_sink {
	void (*start_segment)(void *data);
	void (*enter)(void *data, uint64_t ns, uint16_t function);
	/* `inferred` is 0 or an enum inferred_leave. */
	void (*leave)(void *data, uint64_t ns, uint16_t function, uint8_t inferred);
};

/* Reads a started log to its end, and adds remarks on what it had to leave out. */
void optrack_calls_read(struct optrack_log *log, const struct optrack_call_sink *sink, void *data);
