/* The state of one events_read(), shared by its loop and the record callbacks. */
#pragma once

#include "tools/otf2/read/event.h"
#include "tools/otf2/read/input.h"

struct stream {
	const struct input *input;
	event_handler *handle;
	void *data;
	struct event event; /* Reused. Its time and frame are the stream's present ones. */
	struct frame *stack;
	uint32_t depth, room;

	uint64_t latest_sample, usual_sample_gap; /* For samples.c. */

	uint64_t constructors_end; /* 0 at first, and UINT64_MAX once they are over. */

	/* For unrecorded.c: */
	const struct trace *trace;
	uint64_t known_until; /* Time after this, up to the next event, was not recorded. */
	guint next_pause;
	bool has_begun, in_gap, is_suspended;
};

/* frames.c: at a rank's first event, opens the call of its libraries' constructors; later, closes
 * it. */
void frames_pass_constructors(struct stream *stream, uint64_t time);

/* unrecorded.c: call before reading a location. It may read all those of its process. */
bool unrecorded_find_pauses(struct trace *trace, const struct location *location, GError **error);
void unrecorded_set_callbacks(OTF2_EvtReaderCallbacks *callbacks);

/* unrecorded.c: moves the stream to `time`, which is not before `known_until`. */
void unrecorded_pass(struct stream *stream, uint64_t time);

/* unrecorded.c: in an archive that does not mark its gaps, starts one that lasts until the next
 * event, if the process has that note. */
void unrecorded_if_noted(struct stream *stream, const char *note);

/* What every OTF2 event callback begins with. */
#define RECORD                                                                          \
	OTF2_LocationRef location, OTF2_TimeStamp ticks, uint64_t position, void *data, \
		OTF2_AttributeList *attributes
#define DONE OTF2_CALLBACK_SUCCESS

/* Moves the stream's time forward, and returns the event to fill. */
static inline struct event *stream_event_at(struct stream *stream, OTF2_TimeStamp ticks)
{
	const struct input *input = stream->input;
	double nanoseconds =
		(double)(int64_t)(ticks - input->first_tick) * input->nanoseconds_per_tick;
	uint64_t time = stream->event.time;

	if (nanoseconds > 0 && nanoseconds < 0x1p62)
		time = MAX(time, (uint64_t)(int64_t)(nanoseconds + 0.5));
	if (G_UNLIKELY(time >= stream->constructors_end))
		frames_pass_constructors(stream, time);
	if (G_UNLIKELY(time >= stream->known_until))
		unrecorded_pass(stream, time);
	stream->event.time = time;
	return &stream->event;
}

static inline OTF2_CallbackCode stream_deliver(struct stream *stream, enum event_kind kind)
{
	stream->event.kind = kind;
	stream->handle(&stream->event, stream->data);
	return DONE;
}

static inline void *stream_find(const struct stream *stream, enum id_kind kind, uint32_t id)
{
	return input_find(stream->input, kind, id);
}

/* records.c: callbacks whose user data is a stream. The caller deletes them. */
OTF2_EvtReaderCallbacks *records_callbacks_new(void);

/* frames.c, samples.c and streams.c: set those for calls, for samples, and for copies. */
void frames_set_callbacks(OTF2_EvtReaderCallbacks *callbacks);
void samples_set_callbacks(OTF2_EvtReaderCallbacks *callbacks);
void streams_set_callbacks(OTF2_EvtReaderCallbacks *callbacks);

/* frames.c: delivers the enter of a call that has no such record. */
void frames_open(struct stream *stream, const struct region *region);

/* frames.c: delivers a call that has no records. */
void frames_call(struct stream *stream, const struct region *region, uint64_t begin, uint64_t end);

/* frames.c: delivers inferred leaves until `depth` calls are open. */
void frames_unwind(struct stream *stream, uint32_t depth, enum inferred_leave why);
