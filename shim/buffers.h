/* Fresh memory costs more than the events that fill it. So a busy stream takes turns with two
 * chunks that stay in the cache, its *buffers*, and packs each into the spool before it is reused.
 * The buffers are in the spool too, so a kill at any instant leaves every event in one or the
 * other. All of this runs with signals blocked. */
#pragma once

#include "shim/announcement.h"

enum {
	BUFFER_SIZE = 256 << 10
};

struct buffers {
	struct chunk_header *full; /* The one that is not being filled, or NULL. */
	bool settled;              /* No writer had yet to store into it as it was left. */
	char *area;                /* Mapped room for packed chunks, or NULL. */
	size_t area_size, area_used;
	uint64_t paid; /* Bytes that count toward --max-size, and that no packed events stand for
			  yet. */
};

/* Takes in the buffer that has just been filled, if any, and returns an empty chunk with `header`,
 * as spool_take() does. That is no buffer if room is short, or `least` too large. */
struct chunk_header *buffers_exchange(struct buffers *buffers, struct announcement *announcement,
				      struct chunk_header *filled, bool settled,
				      struct chunk_header header, size_t least);

/* Unmaps what a stream that has ended holds. */
void buffers_close(struct buffers *buffers);
