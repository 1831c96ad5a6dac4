/* Reads a thread's coming records without moving its replay on. */
#pragma once

#include "tools/spool/reader.h"

struct lookahead {
	struct spool_reader place;        /* At first a copy of the replay's reader. */
	const struct chunk *chunk, *last; /* The one that `place` is in, and the thread's last. */
	struct spool_reader *spare;       /* Holds the later chunks. */
};

/* False at the thread's end, and at a gap. */
static inline bool lookahead_next(struct lookahead *ahead, struct record *record)
{
	while (!spool_reader_next(&ahead->place, record)) {
		const struct chunk *chunk = ahead->chunk;

		if (chunk == ahead->last || ahead->place.spool->damage ||
		    chunk[1].header.sequence != chunk->header.sequence + 1)
			return false;
		spool_reader_load(ahead->spare, ++ahead->chunk);
		ahead->place = *ahead->spare;
	}
	return true;
}
