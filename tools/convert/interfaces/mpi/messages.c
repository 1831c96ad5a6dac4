/* Point-to-point messages, and the steps of requests. */
#include "tools/convert/interfaces/mpi/state.h"

static void put_message(struct track *track, unsigned kind, const struct mpi_message *message)
{
	const struct mpi_view *view = mpi_track_view(track, message->comm, MPI_OBJECT_COMM);

	if (!view || message->peer >= view->peers)
		return;

	OTF2_EvtWriter *writer = track->writer;
	OTF2_CommRef comm = view->object->ref;

	if (kind == EVENT_MPI_SEND)
		OTF2_EvtWriter_MpiSend(writer, NULL, track->now, message->peer, comm, message->tag,
				       message->bytes);
	else if (kind == EVENT_MPI_RECEIVE)
		OTF2_EvtWriter_MpiRecv(writer, NULL, track->now, message->peer, comm, message->tag,
				       message->bytes);
	else if (kind == EVENT_MPI_SEND_START)
		OTF2_EvtWriter_MpiIsend(writer, NULL, track->now, message->peer, comm, message->tag,
					message->bytes, message->request);
	else
		OTF2_EvtWriter_MpiIrecv(writer, NULL, track->now, message->peer, comm, message->tag,
					message->bytes, message->request);
}

bool mpi_skip_void(uint32_t *left, const struct record *record)
{
	const struct mpi_starts *starts = record_as(record, struct mpi_starts);

	if (record->kind == EVENT_MPI_STARTS)
		*left = starts ? starts->void_events : 0;
	else if (*left)
		--*left;
	else
		return false;
	return true;
}

struct mpi_message mpi_read_message(const struct record *record)
{
	struct mpi_small_message small = { 0 };

	if (record->size >= sizeof(struct mpi_message))
		return *(const struct mpi_message *)record->payload;
	memcpy(&small, record->payload, MIN(record->size, sizeof small));
	return (struct mpi_message){ small.comm, small.request, small.peer, small.tag,
				     small.bytes };
}

void mpi_put_message(struct track *track, const struct record *record)
{
	struct mpi_message message = mpi_read_message(record);

	if (message.bytes != BYTES_UNKNOWN || mpi_complete_receive(track, record, &message))
		put_message(track, record->kind, &message);
}

void mpi_put_step(struct track *track, unsigned kind, const struct mpi_step *step)
{
	if (!mpi_track_view(track, step->object, MPI_OBJECT_COMM))
		return;
	if (kind == EVENT_MPI_SEND_DONE)
		OTF2_EvtWriter_MpiIsendComplete(track->writer, NULL, track->now, step->request);
	else if (kind == EVENT_MPI_RECEIVE_START)
		OTF2_EvtWriter_MpiIrecvRequest(track->writer, NULL, track->now, step->request);
	else if (kind == EVENT_MPI_CANCELLED)
		OTF2_EvtWriter_MpiRequestCancelled(track->writer, NULL, track->now, step->request);
	else
		OTF2_EvtWriter_NonBlockingCollectiveRequest(track->writer, NULL, track->now,
							    step->request);
}
