#include "wrappers/mpi/module/starts.h"

#include "wrappers/mpi/module/messages.h"

#include <stdlib.h>

/* The kind of record that starts it, or 0. */
static unsigned record_kind(const struct start *start)
{
	if (!start->known || !start->request.persistent || start->request.active)
		return 0;
	switch (start->request.kind) {
	case REQUEST_SEND:
		return EVENT_MPI_SEND_START;
	case REQUEST_RECEIVE:
		return EVENT_MPI_RECEIVE_START;
	case REQUEST_COLLECTIVE:
		return EVENT_MPI_COLLECTIVE_START;
	default:
		return 0;
	}
}

/* A span has one announcement, so several starts follow a record that can make them all void. */
static void put_starts(struct span *span, const struct starts *starts)
{
	if (starts->records > 1)
		span_announce(span, EVENT_MPI_STARTS, &(struct mpi_starts){ 0 },
			      sizeof(struct mpi_starts));
	for (int i = 0; i < starts->count; i++) {
		const union operation *operation = &starts->all[i].request.operation;
		unsigned kind = record_kind(&starts->all[i]);

		if (kind == EVENT_MPI_SEND_START)
			message_put(span, kind, operation->message, starts->records == 1);
		else if (kind)
			put_or_announce(span, kind, operation, sizeof operation->step,
					starts->records == 1);
	}
}

/* The requests are out of the table during the call, because Open MPI may give a request that it is
 * still using a new handle. */
void starts_begin(struct mpi_call *call, struct starts *starts, int count,
		  const MPI_Request *requests)
{
	starts->all = count > STARTS_ON_STACK ? calloc(count, sizeof *starts->all) : starts->few;
	starts->count = starts->all && requests ? count : 0;
	starts->current = requests;
	starts->records = 0;
	for (int i = 0; i < starts->count; i++) {
		struct start *start = &starts->all[i];

		start->known = requests_find(
			(struct request_name){ requests[i], &requests[i], UINT64_MAX },
			FATE_REMOVED, &start->request);
		starts->records += record_kind(start) != 0;
	}
	put_starts(&call->span, starts);
}

void starts_end(struct mpi_call *call, struct starts *starts, int result)
{
	if (result != MPI_SUCCESS && starts->records > 1)
		span_amend(&call->span, 0, &(struct mpi_starts){ starts->records },
			   sizeof(struct mpi_starts));
	for (int i = 0; i < starts->count; i++) {
		struct start *start = &starts->all[i];

		if (!start->known)
			continue;
		if (result == MPI_SUCCESS) {
			start->request.active = true;
			start->request.recorded = span_recorded(&call->span);
		}
		requests_restore(&starts->current[i], &start->request);
	}
	if (starts->all != starts->few)
		free(starts->all);
}
