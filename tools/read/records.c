/* Turns OTF2's event records into struct event, and keeps the call stack. */
#include "tools/read/stream.h"

/* What every OTF2 event callback begins with. */
#define RECORD                                                                          \
	OTF2_LocationRef location, OTF2_TimeStamp ticks, uint64_t position, void *data, \
		OTF2_AttributeList *attributes
#define DONE OTF2_CALLBACK_SUCCESS

/* How far down the stack a leave looks for its call: a bound on the cost of stray leaves. */
enum {
	DEEPEST_UNWIND = 4096
};

/* Moves the stream's time forward, and returns the event to fill. */
static inline struct event *event_at(struct stream *stream, OTF2_TimeStamp ticks)
{
	const struct input *input = stream->input;
	double nanoseconds =
		(double)(int64_t)(ticks - input->first_tick) * input->nanoseconds_per_tick;

	if (nanoseconds > 0 && nanoseconds < 0x1p62)
		stream->event.time =
			MAX(stream->event.time, (uint64_t)(int64_t)(nanoseconds + 0.5));
	return &stream->event;
}

static inline OTF2_CallbackCode deliver(struct stream *stream, enum event_kind kind)
{
	stream->event.kind = kind;
	stream->handle(&stream->event, stream->data);
	return DONE;
}

static OTF2_CallbackCode deliver_bare(struct stream *stream, OTF2_TimeStamp ticks,
				      enum event_kind kind)
{
	event_at(stream, ticks);
	return deliver(stream, kind);
}

static void *find(const struct stream *stream, enum id_kind kind, uint32_t id)
{
	return input_find(stream->input, kind, id);
}

/* ---- Attributes */

struct attributes {
	const char *site;
	enum inferred_leave inferred;
	const struct process *started, *awaited;
	uint64_t system_id, offset;
};

static void note_attribute(const struct stream *stream, enum known_attribute meaning,
			   OTF2_AttributeValue value, struct attributes *found)
{
	switch (meaning) {
	case KNOWN_CALL_SITE:
		found->site = find(stream, IDS_STRING, value.stringRef);
		break;
	case KNOWN_INFERRED:
		found->inferred = value.uint8;
		break;
	case KNOWN_STARTED_PROCESS:
		found->started = find(stream, IDS_PROCESS, value.locationGroupRef);
		break;
	case KNOWN_AWAITED_PROCESS:
		found->awaited = find(stream, IDS_PROCESS, value.locationGroupRef);
		break;
	case KNOWN_SYSTEM_ID:
		found->system_id = value.uint64;
		break;
	case KNOWN_OFFSET:
		found->offset = value.uint64;
		break;
	case KNOWN_NONE:
		break;
	}
}

static inline struct attributes read_attributes(const struct stream *stream,
						OTF2_AttributeList *list)
{
	struct attributes found = { .offset = UNKNOWN };

	for (uint32_t left = OTF2_AttributeList_GetNumberOfElements(list); left; left--) {
		OTF2_AttributeRef id;
		OTF2_Type type;
		OTF2_AttributeValue value;

		if (!OTF2_AttributeList_PopAttribute(list, &id, &type, &value))
			note_attribute(stream, GPOINTER_TO_INT(find(stream, IDS_ATTRIBUTE, id)),
				       value, &found);
	}
	return found;
}

/* ---- Calls and samples */

static inline OTF2_CallbackCode enter(struct stream *stream, OTF2_TimeStamp ticks,
				      OTF2_AttributeList *attributes, const struct region *region,
				      const struct calling_context *context)
{
	struct event *event = event_at(stream, ticks);

	if (!region)
		return DONE;
	if (stream->depth == stream->room) {
		stream->room = MAX(64, 2 * stream->room);
		stream->stack = g_renew(struct frame, stream->stack, stream->room);
	}
	event->frame = &stream->stack[stream->depth];
	*event->frame = (struct frame){
		.region = region,
		.site = read_attributes(stream, attributes).site,
		.context = context,
		.entered = event->time,
		.depth = stream->depth++,
	};
	return deliver(stream, EVENT_ENTER);
}

static inline void pop(struct stream *stream, const struct attributes *found)
{
	struct event *event = &stream->event;

	event->leave.inferred = found->inferred;
	event->leave.started = found->started;
	event->leave.awaited = found->awaited;
	deliver(stream, EVENT_LEAVE);
	event->frame = --stream->depth ? event->frame - 1 : NULL;
}

void records_unwind(struct stream *stream, uint32_t depth, enum inferred_leave why)
{
	while (stream->depth > depth)
		pop(stream, &(struct attributes){ .inferred = why });
}

/* Closes calls down to the nearest of `region`. A leave of a call that is not open is dropped. */
static inline OTF2_CallbackCode leave(struct stream *stream, OTF2_TimeStamp ticks,
				      OTF2_AttributeList *attributes, const struct region *region)
{
	event_at(stream, ticks);
	for (uint32_t depth = stream->depth; depth && stream->depth - depth < DEEPEST_UNWIND;
	     depth--) {
		if (stream->stack[depth - 1].region != region)
			continue;

		struct attributes found = read_attributes(stream, attributes);
		if (depth < stream->depth)
			records_unwind(stream, depth, INFERRED_UNWOUND);
		pop(stream, &found);
		break;
	}
	return DONE;
}

static OTF2_CallbackCode on_enter(RECORD, OTF2_RegionRef region)
{
	return enter(data, ticks, attributes, find(data, IDS_REGION, region), NULL);
}

static OTF2_CallbackCode on_leave(RECORD, OTF2_RegionRef region)
{
	return leave(data, ticks, attributes, find(data, IDS_REGION, region));
}

static OTF2_CallbackCode on_context_enter(RECORD, OTF2_CallingContextRef id, uint32_t distance)
{
	const struct calling_context *context = find(data, IDS_CONTEXT, id);

	return context ? enter(data, ticks, attributes, context->region, context) : DONE;
}

static OTF2_CallbackCode on_context_leave(RECORD, OTF2_CallingContextRef id)
{
	const struct calling_context *context = find(data, IDS_CONTEXT, id);

	return context ? leave(data, ticks, attributes, context->region) : DONE;
}

static OTF2_CallbackCode on_sample(RECORD, OTF2_CallingContextRef id, uint32_t distance,
				   OTF2_InterruptGeneratorRef generator)
{
	struct event *event = event_at(data, ticks);

	event->sample = find(data, IDS_CONTEXT, id);
	return event->sample ? deliver(data, EVENT_SAMPLE) : DONE;
}

static double metric_number(OTF2_Type type, OTF2_MetricValue value)
{
	if (type == OTF2_TYPE_DOUBLE)
		return value.floating_point;
	return type == OTF2_TYPE_INT64 ? (double)value.signed_int : (double)value.unsigned_int;
}

static OTF2_CallbackCode on_metric(RECORD, OTF2_MetricRef id, uint8_t count, const OTF2_Type *types,
				   const OTF2_MetricValue *values)
{
	struct event *event = event_at(data, ticks);
	const struct metric_class *class = find(data, IDS_METRIC_CLASS, id);

	for (uint8_t i = 0; class && i < MIN(count, class->count); i++) {
		if (!class->members[i])
			continue;
		event->metric.metric = class->members[i];
		event->metric.value = metric_number(types[i], values[i]) * class->members[i]->scale;
		deliver(data, EVENT_METRIC);
	}
	return DONE;
}

/* ---- MPI */

static OTF2_CallbackCode transfer(struct stream *stream, OTF2_TimeStamp ticks, enum event_kind kind,
				  uint32_t rank, OTF2_CommRef id, uint32_t tag, uint64_t bytes,
				  uint64_t request)
{
	struct event *event = event_at(stream, ticks);
	const struct communicator *communicator = find(stream, IDS_COMMUNICATOR, id);
	const struct location *peer =
		communicator ? communicator_member(communicator, event->location, rank) : NULL;

	if (!peer)
		return DONE;
	event->message.communicator = communicator;
	event->message.peer = peer->process;
	event->message.tag = tag;
	event->message.bytes = bytes;
	event->message.request = request;
	return deliver(stream, kind);
}

#define TRANSFER uint32_t rank, OTF2_CommRef communicator, uint32_t tag, uint64_t bytes

static OTF2_CallbackCode on_send(RECORD, TRANSFER)
{
	return transfer(data, ticks, EVENT_SEND, rank, communicator, tag, bytes, UNKNOWN);
}

static OTF2_CallbackCode on_isend(RECORD, TRANSFER, uint64_t request)
{
	return transfer(data, ticks, EVENT_SEND, rank, communicator, tag, bytes, request);
}

static OTF2_CallbackCode on_receive(RECORD, TRANSFER)
{
	return transfer(data, ticks, EVENT_RECEIVE, rank, communicator, tag, bytes, UNKNOWN);
}

static OTF2_CallbackCode on_ireceive(RECORD, TRANSFER, uint64_t request)
{
	return transfer(data, ticks, EVENT_RECEIVE, rank, communicator, tag, bytes, request);
}

static OTF2_CallbackCode request_step(struct stream *stream, OTF2_TimeStamp ticks,
				      enum event_kind kind, uint64_t request)
{
	event_at(stream, ticks)->message.request = request;
	return deliver(stream, kind);
}

static OTF2_CallbackCode on_send_complete(RECORD, uint64_t request)
{
	return request_step(data, ticks, EVENT_SEND_COMPLETE, request);
}

static OTF2_CallbackCode on_receive_posted(RECORD, uint64_t request)
{
	return request_step(data, ticks, EVENT_RECEIVE_POSTED, request);
}

static OTF2_CallbackCode on_cancelled(RECORD, uint64_t request)
{
	return request_step(data, ticks, EVENT_REQUEST_CANCELLED, request);
}

static OTF2_CallbackCode on_any_collective(RECORD, OTF2_CollectiveOp operation, OTF2_CommRef id,
					   uint32_t root_rank, uint64_t sent, uint64_t received,
					   uint64_t request)
{
	struct event *event = event_at(data, ticks);
	const struct communicator *communicator = find(data, IDS_COMMUNICATOR, id);
	const struct location *root = NULL;

	if (!communicator)
		return DONE;
	if (root_rank == OTF2_COLLECTIVE_ROOT_SELF)
		root = event->location;
	else if (root_rank < OTF2_COLLECTIVE_ROOT_THIS_GROUP)
		root = communicator_member(communicator, event->location, root_rank);

	event->collective.communicator = communicator;
	event->collective.root = root ? root->process : NULL;
	event->collective.operation = operation;
	event->collective.blocking = request == UNKNOWN;
	event->collective.sent = sent;
	event->collective.received = received;
	return deliver(data, EVENT_COLLECTIVE);
}

static OTF2_CallbackCode on_collective(RECORD, OTF2_CollectiveOp operation, OTF2_CommRef id,
				       uint32_t root, uint64_t sent, uint64_t received)
{
	return on_any_collective(location, ticks, position, data, attributes, operation, id, root,
				 sent, received, UNKNOWN);
}

/* ---- Threads */

static OTF2_CallbackCode lock_step(struct stream *stream, OTF2_TimeStamp ticks,
				   enum event_kind kind, OTF2_Paradigm paradigm, uint32_t id,
				   uint32_t order)
{
	struct event *event = event_at(stream, ticks);

	event->lock.paradigm = paradigm;
	event->lock.id = id;
	event->lock.order = order;
	return deliver(stream, kind);
}

static OTF2_CallbackCode on_acquire(RECORD, OTF2_Paradigm paradigm, uint32_t id, uint32_t order)
{
	return lock_step(data, ticks, EVENT_LOCK_ACQUIRE, paradigm, id, order);
}

static OTF2_CallbackCode on_release(RECORD, OTF2_Paradigm paradigm, uint32_t id, uint32_t order)
{
	return lock_step(data, ticks, EVENT_LOCK_RELEASE, paradigm, id, order);
}

static OTF2_CallbackCode thread_step(struct stream *stream, OTF2_TimeStamp ticks,
				     OTF2_AttributeList *attributes, enum event_kind kind,
				     OTF2_CommRef group, uint64_t number)
{
	struct event *event = event_at(stream, ticks);

	event->thread.group = find(stream, IDS_COMMUNICATOR, group);
	event->thread.number = number;
	event->thread.id = read_attributes(stream, attributes).system_id;
	return deliver(stream, kind);
}

static OTF2_CallbackCode on_thread_create(RECORD, OTF2_CommRef group, uint64_t number)
{
	return thread_step(data, ticks, attributes, EVENT_THREAD_CREATE, group, number);
}

static OTF2_CallbackCode on_thread_begin(RECORD, OTF2_CommRef group, uint64_t number)
{
	return thread_step(data, ticks, attributes, EVENT_THREAD_BEGIN, group, number);
}

static OTF2_CallbackCode on_thread_wait(RECORD, OTF2_CommRef group, uint64_t number)
{
	return thread_step(data, ticks, attributes, EVENT_THREAD_WAIT, group, number);
}

static OTF2_CallbackCode on_thread_end(RECORD, OTF2_CommRef group, uint64_t number)
{
	return thread_step(data, ticks, attributes, EVENT_THREAD_END, group, number);
}

static OTF2_CallbackCode on_team_begin(RECORD, OTF2_CommRef team)
{
	return thread_step(data, ticks, attributes, EVENT_TEAM_BEGIN, team, UNKNOWN);
}

static OTF2_CallbackCode on_team_end(RECORD, OTF2_CommRef team)
{
	return thread_step(data, ticks, attributes, EVENT_TEAM_END, team, UNKNOWN);
}

static OTF2_CallbackCode on_fork(RECORD, OTF2_Paradigm paradigm, uint32_t threads)
{
	return deliver_bare(data, ticks, EVENT_TEAM_FORK);
}

static OTF2_CallbackCode on_join(RECORD, OTF2_Paradigm paradigm)
{
	return deliver_bare(data, ticks, EVENT_TEAM_JOIN);
}

/* ---- I/O */

static OTF2_CallbackCode io_step(struct stream *stream, OTF2_TimeStamp ticks, enum event_kind kind,
				 OTF2_IoHandleRef handle, uint64_t bytes, uint64_t id)
{
	struct event *event = event_at(stream, ticks);

	event->io.handle = find(stream, IDS_IO_HANDLE, handle);
	event->io.bytes = bytes;
	event->io.id = id;
	return event->io.handle ? deliver(stream, kind) : DONE;
}

static OTF2_CallbackCode on_io_open(RECORD, OTF2_IoHandleRef handle, OTF2_IoAccessMode mode,
				    OTF2_IoCreationFlag creation, OTF2_IoStatusFlag status)
{
	return io_step(data, ticks, EVENT_IO_OPEN, handle, UNKNOWN, UNKNOWN);
}

static OTF2_CallbackCode on_io_begin(RECORD, OTF2_IoHandleRef handle, OTF2_IoOperationMode mode,
				     OTF2_IoOperationFlag flags, uint64_t bytes, uint64_t id)
{
	struct stream *stream = data;

	stream->event.io.mode = mode;
	stream->event.io.offset = read_attributes(stream, attributes).offset;
	return io_step(stream, ticks, EVENT_IO_BEGIN, handle, bytes, id);
}

static OTF2_CallbackCode on_io_complete(RECORD, OTF2_IoHandleRef handle, uint64_t bytes,
					uint64_t id)
{
	return io_step(data, ticks, EVENT_IO_COMPLETE, handle, bytes, id);
}

static OTF2_CallbackCode on_io_cancelled(RECORD, OTF2_IoHandleRef handle, uint64_t id)
{
	return io_step(data, ticks, EVENT_IO_COMPLETE, handle, UNKNOWN, id);
}

/* ---- The program */

static OTF2_CallbackCode on_program_begin(RECORD, OTF2_StringRef name, uint32_t count,
					  const OTF2_StringRef *arguments)
{
	struct stream *stream = data;
	struct event *event = event_at(stream, ticks);

	event->program.name = input_string(stream->input, name);
	event->program.pid = read_attributes(stream, attributes).system_id;
	return deliver(stream, EVENT_PROGRAM_BEGIN);
}

static OTF2_CallbackCode on_program_end(RECORD, int64_t status)
{
	return deliver_bare(data, ticks, EVENT_PROGRAM_END);
}

static OTF2_CallbackCode on_measurement(RECORD, OTF2_MeasurementMode mode)
{
	return deliver_bare(data, ticks,
			    mode == OTF2_MEASUREMENT_ON ? EVENT_RECORDING_ON : EVENT_RECORDING_OFF);
}

static OTF2_CallbackCode on_parameter(RECORD, OTF2_ParameterRef id, uint64_t value)
{
	struct event *event = event_at(data, ticks);

	event->parameter.name = find(data, IDS_PARAMETER, id);
	event->parameter.value = value;
	return event->parameter.name ? deliver(data, EVENT_PARAMETER) : DONE;
}

OTF2_EvtReaderCallbacks *records_callbacks_new(void)
{
	OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();

#define ON(record, function) OTF2_EvtReaderCallbacks_Set##record##Callback(callbacks, function)
	ON(Enter, on_enter);
	ON(Leave, on_leave);
	ON(CallingContextEnter, on_context_enter);
	ON(CallingContextLeave, on_context_leave);
	ON(CallingContextSample, on_sample);
	ON(Metric, on_metric);
	ON(MpiSend, on_send);
	ON(MpiIsend, on_isend);
	ON(MpiIsendComplete, on_send_complete);
	ON(MpiIrecvRequest, on_receive_posted);
	ON(MpiRecv, on_receive);
	ON(MpiIrecv, on_ireceive);
	ON(MpiRequestCancelled, on_cancelled);
	ON(MpiCollectiveEnd, on_collective);
	ON(NonBlockingCollectiveComplete, on_any_collective);
	ON(ThreadAcquireLock, on_acquire);
	ON(ThreadReleaseLock, on_release);
	ON(ThreadCreate, on_thread_create);
	ON(ThreadBegin, on_thread_begin);
	ON(ThreadWait, on_thread_wait);
	ON(ThreadEnd, on_thread_end);
	ON(ThreadFork, on_fork);
	ON(ThreadJoin, on_join);
	ON(ThreadTeamBegin, on_team_begin);
	ON(ThreadTeamEnd, on_team_end);
	ON(IoCreateHandle, on_io_open);
	ON(IoOperationBegin, on_io_begin);
	ON(IoOperationComplete, on_io_complete);
	ON(IoOperationCancelled, on_io_cancelled);
	ON(ProgramBegin, on_program_begin);
	ON(ProgramEnd, on_program_end);
	ON(MeasurementOnOff, on_measurement);
	ON(ParameterUnsignedInt, on_parameter);
#undef ON
	return callbacks;
}
