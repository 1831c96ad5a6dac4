/* Hands full buffers, in order, to a second thread, which sorts, compresses or writes them while
 * the first fills the next. Only a few exist, so a slow disk holds the reading back. */
#pragma once

#include "tools/export/buffer.h"

enum {
	RELAY_FULL_BYTES = 256 << 10 /* Perfetto wants compressed packets of under 512 KB. */
};

/* Runs in the second thread, and may change the buffer. */
typedef void relay_consumer(struct buffer *full, void *data);

struct relay;

struct relay *relay_start(relay_consumer *consume, void *data);

/* Exchanges `*buffer` for an empty one. */
void relay_pass(struct relay *relay, struct buffer *buffer);

static inline void relay_pass_if_full(struct relay *relay, struct buffer *buffer)
{
	if (buffer->used >= RELAY_FULL_BYTES)
		relay_pass(relay, buffer);
}

/* Passes the rest of `buffer`, waits until all is consumed, and frees both. */
void relay_finish(struct relay *relay, struct buffer *buffer);
