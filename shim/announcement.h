/* An announcement: a record that is written before a call, so that a call that hangs or is killed
 * still shows what it was doing, and that may be amended once the call is back. A stream's latest
 * can be amended, however many chunks have been filled since. Only the recorder knows where it is.
 */
#pragma once

#include "shim/api.h"
#include "shim/format.h"

struct announcement {
	uint64_t *record; /* NULL if there is none, its call is over, or a ring has dropped it. */
	uint32_t number;  /* Tells it from the stream's earlier ones. */
	bool being_amended;
	struct chunk_header *kept_chunk; /* A full one that stays mapped for its sake, or NULL. */
};

/* Overwrites part of the payload, if the record is still there and `number` is still the latest. */
void announcement_amend(struct announcement *announcement, uint32_t number, size_t offset,
			const void *bytes, size_t size) SHIM_API(announcement_amend);

/* Its call is over, so its chunk need not be kept for it. */
SHIM_INLINE void announcement_finish(struct announcement *announcement, uint32_t number)
{
	if (announcement->number == number)
		announcement->record = NULL;
}

/* The rest is for a change of chunk, with signals blocked. */

bool announcement_is_in(const struct announcement *announcement, const struct chunk_header *chunk);

/* Unmaps the chunk that was kept, if the record is no longer in it. */
void announcement_release_kept(struct announcement *announcement);

/* Unmaps a full chunk, unless the record is in it; then a later call does. */
void announcement_release_chunk(struct announcement *announcement, struct chunk_header *chunk);

/* Forgets the record if it is in a chunk that a ring drops. Returns false if a signal has
 * interrupted its amending, so that the chunk must be neither reused nor unmapped. */
bool announcement_leave_chunk(struct announcement *announcement, const struct chunk_header *chunk);

/* Unmaps what was kept for a stream that has ended. */
void announcement_close(struct announcement *announcement);
