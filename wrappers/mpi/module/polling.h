/* Adds up the time that a thread spends in polls that are only counted. Without it, a loop that
 * waits would pass for the program's own work. */
#pragma once

#include "shim/format/waits.h"
#include "shim/shim.h"

enum {
	/* Less time than this between two polls is the loop's own. */
	POLLING_LOOP_TICKS = 5000
};

struct polling {
	uint64_t ticks, latest_end;
};

extern SHIM_THREAD_LOCAL struct polling polling;

SHIM_INLINE void polling_add(uint64_t begin, uint64_t end)
{
	polling.ticks += end - (begin - polling.latest_end < POLLING_LOOP_TICKS ? polling.latest_end
										: begin);
	polling.latest_end = end;
}

/* Call before a recorded call is entered, at `time`. */
SHIM_INLINE void polling_report(struct stream *stream, uint64_t time)
{
	if (polling.ticks && stream && !recording_paused())
		stream_put(stream, EVENT_POLLED, &polling.ticks, sizeof polling.ticks, time);
	polling.ticks = 0;
}
