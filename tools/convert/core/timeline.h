/* Turns a process's ticks into the archive's nanoseconds. */
#pragma once

#include "tools/convert/clocks/correction.h"

#include <otf2/otf2.h>

struct timeline {
	uint64_t origin_ticks;
	OTF2_TimeStamp origin;
	uint64_t scale;                            /* Nanoseconds per 2^32 ticks. */
	const struct clock_correction *correction; /* NULL if the job has one clock. */
};

static inline OTF2_TimeStamp timeline_time(const struct timeline *timeline, uint64_t ticks)
{
	uint64_t elapsed = ticks < timeline->origin_ticks ? 0 : ticks - timeline->origin_ticks;
	uint64_t time = (uint64_t)((unsigned __int128)elapsed * timeline->scale >> 32);

	if (G_LIKELY(!timeline->correction))
		return timeline->origin + time;

	double corrected = correction_apply(timeline->correction, (double)time);
	return (OTF2_TimeStamp)CLAMP(corrected, 0, 0x1p63);
}
