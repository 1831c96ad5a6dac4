/* The state of one events_read(), shared by its loop and the record callbacks. */
#pragma once

#include "tools/read/events.h"
#include "tools/read/input.h"

struct stream {
	const struct input *input;
	event_handler *handle;
	void *data;
	struct event event; /* Reused. Its time and frame are the stream's present ones. */
	struct frame *stack;
	uint32_t depth, room;
};

/* records.c: callbacks whose user data is a stream. The caller deletes them. */
OTF2_EvtReaderCallbacks *records_callbacks_new(void);

/* records.c: delivers inferred leaves until `depth` calls are open. */
void records_unwind(struct stream *stream, uint32_t depth, enum inferred_leave why);
