/* Notes what each receive is waiting for until it ends, since its record comes only then. */
#pragma once

#include "wrappers/mpi/module/call.h"
#include "wrappers/mpi/pending.h"

/* `request` is 0 for the blocking call itself. */
SHIM_INLINE struct mpi_pending_receive *expected_slot(struct mpi_pending_receives *table,
						      const struct mpi_call *call, uint32_t request)
{
	return &table->slots[request ? request % PENDING_REQUESTS
				     : PENDING_REQUESTS + call->span.stream->id % PENDING_CALLS];
}

/* After call_uses(). */
SHIM_INLINE void expected_begin(const struct mpi_call *call, uint32_t request, int source, int tag)
{
	struct mpi_pending_receives *table = span_recorded(&call->span) && source != MPI_PROC_NULL
						     ? pending_receives ?: pending_receives_define()
						     : NULL;

	if (table)
		*expected_slot(table, call, request) = (struct mpi_pending_receive){
			call->operation.step.object,
			request,
			source == MPI_ANY_SOURCE ? MESSAGE_ANY : (uint32_t)source,
			tag == MPI_ANY_TAG ? MESSAGE_ANY : (uint32_t)tag,
		};
}

SHIM_INLINE void expected_end(const struct mpi_call *call, uint32_t request)
{
	if (!pending_receives || (!request && !span_recorded(&call->span)))
		return;

	struct mpi_pending_receive *slot = expected_slot(pending_receives, call, request);
	if (slot->request == request)
		slot->comm = PENDING_NONE;
}
