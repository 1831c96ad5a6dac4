/* Finds the calls that make up each barrier where they cannot be counted off, as meetings.h does:
 * the trace has gaps, or any threads may come. Nobody can leave before all have arrived, so the
 * members of one meeting are those that are inside at once. */
#pragma once

#include "tools/match/meetings.h"

struct stay {
	uint64_t left;
	uint32_t size; /* How many make a meeting. */
};

/* `calls` are struct attendance, sorted by `order`, which is their time of entry. `stay_of` tells
 * the rest. Returns how many meetings lacked a member, and were dropped. */
uint64_t overlaps_match(struct sorter *calls, size_t record_bytes,
			struct stay (*stay_of)(const void *record), meeting_handler *handle,
			void *data);
