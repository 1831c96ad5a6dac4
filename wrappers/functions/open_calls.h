/* Counts the calls that have a recorded enter and no leave yet, for each stream. Functions may
 * share a count, so only 0 proves anything. */
#pragma once

#include "shim/shim.h"

SHIM_INLINE uint32_t *open_calls_of(struct stream *stream, const void *function)
{
	return &stream->open_calls[(uintptr_t)function / 16 % OPEN_CALL_COUNTS];
}

/* Before an enter is stored. `round` is from before its point was looked up. Returns false if the
 * function may have been throttled since: nobody could see this call, so its exit may be gone. */
SHIM_INLINE bool open_calls_add(struct stream *stream, const void *function, uint32_t round)
{
	++*open_calls_of(stream, function);
	signal_fence();
	return likely(round == throttle_round());
}

/* After a leave, or to take back the above. A call from before a fork was never added. */
SHIM_INLINE void open_calls_remove(struct stream *stream, const void *function)
{
	uint32_t *count = open_calls_of(stream, function);

	*count -= *count != 0;
}
