/* Point-to-point messages. A call that makes a request only starts its message, or prepares it. */
#pragma once

#include "wrappers/mpi/module/call.h"

void send_begin(struct mpi_call *call, MPI_Count count, MPI_Datatype type, int dest, int tag,
		MPI_Comm comm);
void send_end(struct mpi_call *call, MPI_Count count, MPI_Datatype type);

void receive_started(struct mpi_call *call, int source, int tag);
void receive_end(struct mpi_call *call, const MPI_Status *status);

/* Ends an MPI_Isendrecv that began with send_begin(). */
void exchange_started(struct mpi_call *call, MPI_Count count, MPI_Datatype type, int source,
		      int tag);

/* A matched probe hands its communicator to the receive. probe_claim() returns MPI_PROC_NULL or,
 * for a real message, MPI_ANY_SOURCE. */
void probe_matched(struct mpi_call *call, MPI_Message message);
int probe_claim(struct mpi_call *call, const MPI_Message *message);

SHIM_INLINE void put_or_announce(struct span *span, unsigned kind, const void *payload, size_t size,
				 bool announces)
{
	if (announces)
		span_announce(span, kind, payload, size);
	else
		span_put(span, kind, payload, size);
}

/* Records a message in as few words as hold it. One whose communicator or size is still to be
 * filled in gets the full form. */
SHIM_INLINE void message_put(struct span *span, unsigned kind, struct mpi_message message,
			     bool announces)
{
	struct mpi_small_message small = { message.comm, message.peer, message.tag, message.bytes,
					   message.request };

	if (unlikely(!message.comm || !message.bytes || small.comm != message.comm ||
		     small.peer != message.peer || small.tag != message.tag ||
		     small.bytes != message.bytes))
		put_or_announce(span, kind, &message, sizeof message, announces);
	else if (message.request)
		put_or_announce(span, kind, &small, sizeof small, announces);
	else
		put_or_announce(span, kind, &small, offsetof(struct mpi_small_message, request),
				announces);
}

/* `kind` is EVENT_MPI_SEND_DONE or EVENT_MPI_RECEIVE_START. */
SHIM_INLINE void step_put(struct span *span, unsigned kind, struct mpi_step step)
{
	if (likely(step.object && step.request <= RECORD_MAX_ARGUMENT))
		span_put_word(span,
			      kind == EVENT_MPI_SEND_DONE ? EVENT_MPI_SEND_DONE_SHORT
							  : EVENT_MPI_RECEIVE_START_SHORT,
			      step.request);
	else
		span_put(span, kind, &step, sizeof step);
}

/* Records a receive of unknown size, whose source and tag may be wildcards. */
void receive_put_incomplete(struct span *span, unsigned kind, struct mpi_message posted);

/* Records the arrival that `status` describes. */
SHIM_INLINE void receive_put(struct mpi_call *call, unsigned kind, struct mpi_step step,
			     const MPI_Status *status)
{
	if (!span_recorded(&call->span) || status->MPI_SOURCE < 0)
		return;

	struct mpi_message message = { step.object, step.request, status->MPI_SOURCE,
				       status->MPI_TAG };

	if (!STATUSES_ARE_COMPLETE && unlikely(call->truncated)) {
		receive_put_incomplete(&call->span, kind, message);
	} else {
		message.bytes = status_bytes(status);
		message_put(&call->span, kind, message, false);
	}
}
