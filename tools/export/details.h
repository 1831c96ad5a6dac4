/* The arguments of a slice, gathered from the events inside its call. */
#pragma once

#include "tools/export/canvas.h"

enum detail {
	DETAIL_CALL_SITE,
	DETAIL_FILE,
	DETAIL_OFFSET,
	DETAIL_BYTES,
	DETAIL_PEER,
	DETAIL_TAG,
	DETAIL_MESSAGES,
	DETAIL_COMMUNICATOR,
	DETAIL_ROOT,
	DETAIL_BYTES_SENT,
	DETAIL_BYTES_RECEIVED,
	DETAIL_LOCK,
	DETAIL_FLOW,
	DETAIL_INFERRED,
	DETAIL_COUNT
};

/* Start with details_reset(). Texts are the trace's. */
struct details {
	unsigned known, unwritten; /* Bits, by enum detail. */
	uint64_t messages;
	struct {
		const char *text;
		uint64_t number;
	} values[DETAIL_COUNT];
};

static inline void details_reset(struct details *details)
{
	details->known = details->unwritten = 0;
	details->messages = 0;
}

/* Takes what `event` says of its call. Of several messages, files or locks, the first is named;
 * their bytes add up. */
void details_add(struct details *details, const struct event *event);

/* Gives each detail the label of its key. */
void details_name(struct canvas *canvas, struct label *keys[DETAIL_COUNT]);

/* Fills `arguments` with those that are new since the last call, and returns their number. */
unsigned details_take(struct details *details, struct canvas *canvas, struct label *const *keys,
		      struct argument arguments[DETAIL_COUNT]);
