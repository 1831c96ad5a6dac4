/* The flight recorder: a stream reuses its oldest chunk once it holds --ring bytes. Each chunk
 * starts with the calls that are open, so any can be the first to survive. Signals are blocked. */
#pragma once

#include "shim/announcement.h"
#include "shim/format.h"

struct ring;

/* Like spool_take(), making `*ring` if need be. `*written` words of the chunk are already used. */
struct chunk_header *ring_take(struct ring **ring, struct announcement *announcement,
			       struct chunk_header header, size_t least, uint64_t time,
			       size_t *written);

/* Takes back the stream's full chunk. */
void ring_retire(struct ring *ring, struct chunk_header *chunk);

/* Unmaps the retired chunks, whose events stay in the spool. NULL is ignored. */
void ring_free(struct ring *ring);
