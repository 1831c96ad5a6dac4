/* Writes an Enter or a Leave that has no attributes straight into an event writer's buffer, in a
 * fraction of the library's time. The bytes are the library's: tests/unit/direct_records.c holds
 * them equal. Whatever is unusual, such as the end of a chunk, is left to the library. */
#pragma once

#include <glib.h>
#include <otf2/otf2.h>
#include <stdbool.h>
#include <string.h>

/* Bytes of OTF2's file format. */
enum direct_record {
	DIRECT_TIMESTAMP = 5,
	DIRECT_ENTER = 12,
	DIRECT_LEAVE = 13,
};

/* A run of such records. Nothing else may use the writer until direct_end(). */
struct direct_run {
	OTF2_EvtWriter *writer;
	uint8_t *next, *limit; /* Equal if the library must write. */
	OTF2_TimeStamp time;   /* Of the latest record. */
	uint64_t events;
};

struct direct_run direct_begin(OTF2_EvtWriter *writer);
void direct_end(struct direct_run run);

/* Has the library write the record, and returns the run that follows it. */
struct direct_run direct_put_slowly(struct direct_run run, enum direct_record record,
				    OTF2_TimeStamp time, OTF2_RegionRef region);

/* `time` must not be before the latest record's. */
static inline void direct_put(struct direct_run *run, enum direct_record record,
			      OTF2_TimeStamp time, OTF2_RegionRef region)
{
	uint8_t *next = run->next;

	if (G_UNLIKELY(next >= run->limit || region == OTF2_UNDEFINED_REGION)) {
		*run = direct_put_slowly(*run, record, time, region);
		return;
	}
	if (G_LIKELY(time != run->time)) {
		*next = DIRECT_TIMESTAMP;
		memcpy(next + 1, &time, sizeof time);
		next += 1 + sizeof time;
	}

	/* An id is its length and then its bytes, without the leading zeros. */
	uint64_t length = (unsigned)(63 - __builtin_clzll((uint64_t)region << 8 | 1)) / 8;
	uint64_t bytes = record | length << 8 | (uint64_t)region << 16;
	memcpy(next, &bytes, sizeof bytes);
	run->next = next + 2 + length;
	run->time = time;
	run->events++;
}
