/* Turns OTF2's event records into struct event. Calls and samples are frames.c's. */
#include "tools/otf2/read/attributes.h"

static OTF2_CallbackCode deliver_bare(struct stream *stream, OTF2_TimeStamp ticks,
				      enum event_kind kind)
{
	stream_event_at(stream, ticks);
	return stream_deliver(stream, kind);
}

/* ---- Metrics */

static double metric_number(OTF2_Type type, OTF2_MetricValue value)
{
	if (type == OTF2_TYPE_DOUBLE)
		return value.floating_point;
	return type == OTF2_TYPE_INT64 ? (double)value.signed_int : (double)value.unsigned_int;
}

static OTF2_CallbackCode on_metric(RECORD, OTF2_MetricRef id, uint8_t count, const OTF2_Type *types,
				   const OTF2_MetricValue *values)
{
	struct event *event = stream_event_at(data, ticks);
	const struct metric_class *class = stream_find(data, IDS_METRIC_CLASS, id);

	event->metric.successor = attributes_read(data, attributes).successor;
	for (uint8_t i = 0; class && i < MIN(count, class->count); i++) {
		if (!class->members[i])
			continue;
		event->metric.metric = class->members[i];
		event->metric.value = metric_number(types[i], values[i]) * class->members[i]->scale;
		stream_deliver(data, EVENT_METRIC);
	}
	return DONE;
}

/* ---- MPI */

static OTF2_CallbackCode transfer(struct stream *stream, OTF2_TimeStamp ticks, enum event_kind kind,
				  uint32_t rank, OTF2_CommRef id, uint32_t tag, uint64_t bytes,
				  uint64_t request)
{
	struct event *event = stream_event_at(stream, ticks);
	const struct communicator *communicator = stream_find(stream, IDS_COMMUNICATOR, id);
	const struct location *peer =
		communicator ? communicator_member(communicator, event->location, rank) : NULL;

	if (!peer)
		return DONE;
	event->message.communicator = communicator;
	event->message.peer = peer->process;
	event->message.tag = tag;
	event->message.bytes = bytes;
	event->message.request = request;
	return stream_deliver(stream, kind);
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
	stream_event_at(stream, ticks)->message.request = request;
	return stream_deliver(stream, kind);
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
	struct event *event = stream_event_at(data, ticks);
	const struct communicator *communicator = stream_find(data, IDS_COMMUNICATOR, id);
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
	event->collective.request = request;
	event->collective.is_on_window = false;
	event->collective.sent = sent;
	event->collective.received = received;
	return stream_deliver(data, EVENT_COLLECTIVE);
}

static OTF2_CallbackCode on_collective(RECORD, OTF2_CollectiveOp operation, OTF2_CommRef id,
				       uint32_t root, uint64_t sent, uint64_t received)
{
	return on_any_collective(location, ticks, position, data, attributes, operation, id, root,
				 sent, received, UNKNOWN);
}

static OTF2_CallbackCode on_collective_posted(RECORD, uint64_t request)
{
	stream_event_at(data, ticks)->collective.request = request;
	return stream_deliver(data, EVENT_COLLECTIVE_POSTED);
}

/* ---- One-sided synchronisation */

static OTF2_CallbackCode on_window_collective(RECORD, OTF2_CollectiveOp operation,
					      OTF2_RmaSyncLevel level, OTF2_RmaWinRef window,
					      uint32_t root, uint64_t sent, uint64_t received)
{
	struct event *event = stream_event_at(data, ticks);

	event->collective =
		(__typeof__(event->collective)){ stream_find(data, IDS_WINDOW, window), NULL,
						 operation, true, .request = UNKNOWN };
	return event->collective.communicator ? stream_deliver(data, EVENT_COLLECTIVE) : DONE;
}

static OTF2_CallbackCode window_step(struct stream *stream, enum window_sync kind,
				     OTF2_RmaWinRef window, const struct location *partner)
{
	stream->event.window =
		(__typeof__(stream->event.window)){ kind, window,
						    partner ? partner->process : NULL };
	return stream_deliver(stream, EVENT_WINDOW_SYNC);
}

static OTF2_CallbackCode on_epoch(RECORD, OTF2_RmaSyncLevel level, OTF2_RmaWinRef window,
				  OTF2_GroupRef group)
{
	struct stream *stream = data;
	const struct location *partner;

	stream_event_at(stream, ticks);
	for (uint32_t i = 0; level && (partner = groups_member(stream->input, group, i)); i++)
		window_step(stream, WINDOW_EPOCH, window, partner);
	return DONE;
}

static OTF2_CallbackCode window_lock_step(struct stream *stream, OTF2_TimeStamp ticks,
					  enum window_sync kind, OTF2_RmaWinRef window,
					  uint32_t target)
{
	const struct event *event = stream_event_at(stream, ticks);
	const struct communicator *group = stream_find(stream, IDS_WINDOW, window);

	return window_step(stream, kind, window,
			   group ? communicator_member(group, event->location, target) : NULL);
}

static OTF2_CallbackCode on_window_lock(RECORD, OTF2_RmaWinRef window, uint32_t target,
					uint64_t lock, OTF2_LockType type)
{
	return window_lock_step(data, ticks, WINDOW_LOCK, window, target);
}

static OTF2_CallbackCode on_window_unlock(RECORD, OTF2_RmaWinRef window, uint32_t target,
					  uint64_t lock)
{
	return window_lock_step(data, ticks, WINDOW_UNLOCK, window, target);
}

/* ---- Threads */

static OTF2_CallbackCode lock_step(struct stream *stream, OTF2_TimeStamp ticks,
				   enum event_kind kind, OTF2_Paradigm paradigm, uint32_t id,
				   uint32_t order)
{
	struct event *event = stream_event_at(stream, ticks);

	event->lock.paradigm = paradigm;
	event->lock.id = id;
	event->lock.order = order;
	return stream_deliver(stream, kind);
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
	struct event *event = stream_event_at(stream, ticks);

	event->thread.group = stream_find(stream, IDS_COMMUNICATOR, group);
	event->thread.number = number;
	event->thread.id = attributes_read(stream, attributes).system_id;
	return stream_deliver(stream, kind);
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
	struct event *event = stream_event_at(stream, ticks);

	event->io.handle = stream_find(stream, IDS_IO_HANDLE, handle);
	event->io.bytes = bytes;
	event->io.id = id;
	return event->io.handle ? stream_deliver(stream, kind) : DONE;
}

static OTF2_CallbackCode on_io_open(RECORD, OTF2_IoHandleRef handle, OTF2_IoAccessMode mode,
				    OTF2_IoCreationFlag creation, OTF2_IoStatusFlag status)
{
	struct event *event = stream_event_at(data, ticks);

	event->io.creates = creation & OTF2_IO_CREATION_FLAG_CREATE;
	event->io.appends = status & OTF2_IO_STATUS_FLAG_APPEND;
	return io_step(data, ticks, EVENT_IO_OPEN, handle, UNKNOWN, UNKNOWN);
}

static OTF2_CallbackCode on_io_close(RECORD, OTF2_IoHandleRef handle)
{
	return io_step(data, ticks, EVENT_IO_CLOSE, handle, UNKNOWN, UNKNOWN);
}

static OTF2_CallbackCode on_io_seek(RECORD, OTF2_IoHandleRef handle, int64_t requested,
				    OTF2_IoSeekOption whence, uint64_t result)
{
	stream_event_at(data, ticks)->io.offset = result;
	return io_step(data, ticks, EVENT_IO_SEEK, handle, UNKNOWN, UNKNOWN);
}

static OTF2_CallbackCode on_io_duplicate(RECORD, OTF2_IoHandleRef original, OTF2_IoHandleRef handle,
					 OTF2_IoStatusFlag status)
{
	stream_event_at(data, ticks)->io.offset = UNKNOWN;
	return io_step(data, ticks, EVENT_IO_SEEK, handle, UNKNOWN, UNKNOWN);
}

static OTF2_CallbackCode on_io_begin(RECORD, OTF2_IoHandleRef handle, OTF2_IoOperationMode mode,
				     OTF2_IoOperationFlag flags, uint64_t bytes, uint64_t id)
{
	struct stream *stream = data;
	struct attributes found = attributes_read(stream, attributes);

	stream_event_at(stream, ticks)->io.mode = mode;
	stream->event.io.offset = found.offset;
	stream->event.io.channel = found.channel;
	stream->event.io.is_collective = flags & OTF2_IO_OPERATION_FLAG_COLLECTIVE;
	stream->event.io.is_non_blocking = flags & OTF2_IO_OPERATION_FLAG_NON_BLOCKING;
	stream->event.io.is_scattered = found.is_scattered;
	return io_step(stream, ticks, EVENT_IO_BEGIN, handle, bytes, id);
}

static OTF2_CallbackCode on_io_complete(RECORD, OTF2_IoHandleRef handle, uint64_t bytes,
					uint64_t id)
{
	stream_event_at(data, ticks)->io.has_no_result = attributes_read(data, attributes).inferred;
	return io_step(data, ticks, EVENT_IO_COMPLETE, handle, bytes, id);
}

static OTF2_CallbackCode on_io_cancelled(RECORD, OTF2_IoHandleRef handle, uint64_t id)
{
	stream_event_at(data, ticks)->io.has_no_result = true;
	return io_step(data, ticks, EVENT_IO_COMPLETE, handle, UNKNOWN, id);
}

/* ---- The program */

static OTF2_CallbackCode on_program_begin(RECORD, OTF2_StringRef name, uint32_t count,
					  const OTF2_StringRef *arguments)
{
	struct stream *stream = data;
	struct event *event = stream_event_at(stream, ticks);

	event->program.name = input_string(stream->input, name);
	event->program.pid = attributes_read(stream, attributes).system_id;
	unrecorded_if_noted(stream, NOTE_RING);
	return stream_deliver(stream, EVENT_PROGRAM_BEGIN);
}

static OTF2_CallbackCode on_program_end(RECORD, int64_t status)
{
	unrecorded_if_noted(data, NOTE_STOPPED);
	return deliver_bare(data, ticks, EVENT_PROGRAM_END);
}

static OTF2_CallbackCode on_parameter(RECORD, OTF2_ParameterRef id, uint64_t value)
{
	struct event *event = stream_event_at(data, ticks);

	event->parameter.name = stream_find(data, IDS_PARAMETER, id);
	event->parameter.value = value;
	return event->parameter.name ? stream_deliver(data, EVENT_PARAMETER) : DONE;
}

OTF2_EvtReaderCallbacks *records_callbacks_new(void)
{
	OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();

#define ON(record, function) OTF2_EvtReaderCallbacks_Set##record##Callback(callbacks, function)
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
	ON(NonBlockingCollectiveRequest, on_collective_posted);
	ON(RmaCollectiveEnd, on_window_collective);
	ON(RmaGroupSync, on_epoch);
	ON(RmaRequestLock, on_window_lock);
	ON(RmaReleaseLock, on_window_unlock);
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
	ON(IoDestroyHandle, on_io_close);
	ON(IoSeek, on_io_seek);
	ON(IoDuplicateHandle, on_io_duplicate);
	ON(IoOperationBegin, on_io_begin);
	ON(IoOperationComplete, on_io_complete);
	ON(IoOperationCancelled, on_io_cancelled);
	ON(ProgramBegin, on_program_begin);
	ON(ProgramEnd, on_program_end);
	ON(ParameterUnsignedInt, on_parameter);
#undef ON
	frames_set_callbacks(callbacks);
	streams_set_callbacks(callbacks);
	unrecorded_set_callbacks(callbacks);
	return callbacks;
}
