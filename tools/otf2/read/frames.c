/* Turns the records of calls into struct event, and keeps the call stack. */
#include "tools/otf2/read/attributes.h"

/* How far down the stack a leave looks for its call: a bound on the cost of stray leaves. */
enum {
	DEEPEST_UNWIND = 4096
};

static inline void push(struct stream *stream, const struct region *region,
			const struct attributes *found, const struct calling_context *context)
{
	struct event *event = &stream->event;

	if (stream->depth == stream->room) {
		stream->room = MAX(64, 2 * stream->room);
		stream->stack = g_renew(struct frame, stream->stack, stream->room);
	}
	event->frame = &stream->stack[stream->depth];
	*event->frame = (struct frame){
		.region = region,
		.site = found->site,
		.caller = found->caller,
		.polled = found->polled,
		.waiting_since = event->time,
		.context = context,
		.entered = event->time,
		.depth = stream->depth++,
	};
	stream_deliver(stream, EVENT_ENTER);
}

static inline OTF2_CallbackCode enter(struct stream *stream, OTF2_TimeStamp ticks,
				      OTF2_AttributeList *attributes, const struct region *region,
				      const struct calling_context *context)
{
	stream_event_at(stream, ticks);
	if (region) {
		struct attributes found = attributes_read(stream, attributes);

		push(stream, region, &found, context);
	}
	return DONE;
}

static inline void pop(struct stream *stream, const struct attributes *found)
{
	struct event *event = &stream->event;

	event->leave.inferred = found->inferred;
	event->leave.started = found->started;
	event->leave.awaited = found->awaited;
	event->leave.wait = found->wait;
	event->leave.path = found->path;
	event->leave.path_failed = found->path_failed;
	stream_deliver(stream, EVENT_LEAVE);
	event->frame = --stream->depth ? event->frame - 1 : NULL;
}

void frames_open(struct stream *stream, const struct region *region)
{
	push(stream, region, &(struct attributes){ 0 }, NULL);
}

void frames_call(struct stream *stream, const struct region *region, uint64_t begin, uint64_t end)
{
	stream->event.time = begin;
	push(stream, region, &(struct attributes){ 0 }, NULL);
	stream->event.time = end;
	pop(stream, &(struct attributes){ 0 });
}

void frames_unwind(struct stream *stream, uint32_t depth, enum inferred_leave why)
{
	while (stream->depth > depth)
		pop(stream, &(struct attributes){ .inferred = why });
}

void frames_pass_constructors(struct stream *stream, uint64_t time)
{
	const struct location *location = stream->event.location;
	const struct process *process = location->process;
	uint64_t end = stream->constructors_end;

	stream->constructors_end = UINT64_MAX;
	if (end) {
		stream->event.time = end;
		frames_unwind(stream, 1, INFERRED_UNWOUND);
		frames_unwind(stream, 0, 0);
	} else if (process->constructors_time && process->rank != NO_RANK && !location->thread) {
		stream->constructors_end = time + MIN(process->constructors_time, INT64_MAX);
		stream->event.time = time;
		push(stream, stream->trace->constructors, &(struct attributes){ 0 }, NULL);
	}
}

/* Closes calls down to the nearest of `region`. A leave of a call that is not open is dropped. */
static inline OTF2_CallbackCode leave(struct stream *stream, OTF2_TimeStamp ticks,
				      OTF2_AttributeList *attributes, const struct region *region)
{
	stream_event_at(stream, ticks);
	for (uint32_t depth = stream->depth; depth && stream->depth - depth < DEEPEST_UNWIND;
	     depth--) {
		if (stream->stack[depth - 1].region != region)
			continue;

		struct attributes found = attributes_read(stream, attributes);
		if (depth < stream->depth)
			frames_unwind(stream, depth, INFERRED_UNWOUND);
		pop(stream, &found);
		break;
	}
	return DONE;
}

static OTF2_CallbackCode on_enter(RECORD, OTF2_RegionRef region)
{
	return enter(data, ticks, attributes, stream_find(data, IDS_REGION, region), NULL);
}

static OTF2_CallbackCode on_leave(RECORD, OTF2_RegionRef region)
{
	return leave(data, ticks, attributes, stream_find(data, IDS_REGION, region));
}

static OTF2_CallbackCode on_context_enter(RECORD, OTF2_CallingContextRef id, uint32_t distance)
{
	const struct calling_context *context = stream_find(data, IDS_CONTEXT, id);

	return context ? enter(data, ticks, attributes, context->region, context) : DONE;
}

static OTF2_CallbackCode on_context_leave(RECORD, OTF2_CallingContextRef id)
{
	const struct calling_context *context = stream_find(data, IDS_CONTEXT, id);

	return context ? leave(data, ticks, attributes, context->region) : DONE;
}

void frames_set_callbacks(OTF2_EvtReaderCallbacks *callbacks)
{
	OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
	OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
	OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_context_enter);
	OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_context_leave);
	samples_set_callbacks(callbacks);
}
