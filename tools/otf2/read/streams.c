/* The streams of GPUs, as Score-P writes them too. A copy there is a one-sided transfer; it is
 * delivered as a call, like a kernel. */
#include "tools/otf2/read/stream.h"

void streams_define_regions(struct trace *trace)
{
	static const char *const names[COPY_DIRECTIONS] = { "(copy to device)", "(copy to host)",
							    "(copy on device)" };

	for (guint i = 0; i < trace->locations->len; i++)
		trace->has_streams |= location_is_stream(trace->locations->pdata[i]);
	for (int i = 0; trace->has_streams && i < COPY_DIRECTIONS; i++) {
		struct region *region = regions_add_stand_in(trace, names[i], ACTIVITY_COMPUTE);

		region->role = OTF2_REGION_ROLE_DATA_TRANSFER;
		region->paradigm = OTF2_PARADIGM_HARDWARE;
		trace->copies[i] = region;
	}
}

static OTF2_CallbackCode begin_copy(struct stream *stream, OTF2_TimeStamp ticks,
				    enum copy_direction direction, uint64_t bytes)
{
	if (!location_is_stream(stream->event.location))
		return DONE;
	stream_event_at(stream, ticks);
	frames_open(stream, stream->trace->copies[direction]);
	stream->event.copy.direction = direction;
	stream->event.copy.bytes = bytes;
	return stream_deliver(stream, EVENT_COPY);
}

static bool is_on_device(struct stream *stream, OTF2_RmaWinRef window, uint32_t rank)
{
	const struct communicator *group = stream_find(stream, IDS_WINDOW, window);
	const struct location *other =
		group && location_is_stream(stream->event.location)
			? communicator_member(group, stream->event.location, rank)
			: NULL;

	return other && location_is_stream(other);
}

static OTF2_CallbackCode on_get(RECORD, OTF2_RmaWinRef window, uint32_t rank, uint64_t bytes,
				uint64_t id)
{
	return begin_copy(data, ticks,
			  is_on_device(data, window, rank) ? COPY_ON_DEVICE : COPY_TO_DEVICE,
			  bytes);
}

static OTF2_CallbackCode on_put(RECORD, OTF2_RmaWinRef window, uint32_t rank, uint64_t bytes,
				uint64_t id)
{
	return begin_copy(data, ticks,
			  is_on_device(data, window, rank) ? COPY_ON_DEVICE : COPY_TO_HOST, bytes);
}

static OTF2_CallbackCode on_complete(RECORD, OTF2_RmaWinRef window, uint64_t id)
{
	struct stream *stream = data;

	if (!location_is_stream(stream->event.location))
		return DONE;

	const struct frame *frame = stream_event_at(stream, ticks)->frame;
	if (frame && region_is_copy(frame->region))
		frames_unwind(stream, frame->depth, 0);
	return DONE;
}

void streams_set_callbacks(OTF2_EvtReaderCallbacks *callbacks)
{
	OTF2_EvtReaderCallbacks_SetRmaGetCallback(callbacks, on_get);
	OTF2_EvtReaderCallbacks_SetRmaPutCallback(callbacks, on_put);
	OTF2_EvtReaderCallbacks_SetRmaOpCompleteBlockingCallback(callbacks, on_complete);
}
