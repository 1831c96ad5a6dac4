#include "wrappers/mpi/module/starts.h"

#include <stdlib.h>

static struct announcement announce_start(struct span *span, const struct request *request)
{
	const union operation *operation = &request->operation;

	if (!request->persistent || request->active)
		return (struct announcement){ 0 };
	switch (request->kind) {
	case REQUEST_SEND:
		return announce(span, EVENT_MPI_SEND_START, operation, sizeof operation->message);
	case REQUEST_RECEIVE:
		return announce(span, EVENT_MPI_RECEIVE_START, operation, sizeof operation->step);
	case REQUEST_COLLECTIVE:
		return announce(span, EVENT_MPI_COLLECTIVE_START, operation,
				sizeof operation->step);
	default:
		return (struct announcement){ 0 };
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
	for (int i = 0; i < starts->count; i++) {
		struct start *start = &starts->all[i];

		start->known = requests_take(requests[i], UINT64_MAX, &start->request);
		if (start->known)
			start->announcement = announce_start(&call->span, &start->request);
	}
}

void starts_end(struct mpi_call *call, struct starts *starts, int result)
{
	for (int i = 0; i < starts->count; i++) {
		struct start *start = &starts->all[i];

		if (!start->known)
			continue;

		union operation *record = announced(&call->span, start->announcement);

		if (result == MPI_SUCCESS) {
			start->request.active = true;
			start->request.recorded = span_recorded(&call->span);
		} else if (record) {
			record->step.object = 0;
		}
		requests_restore(starts->current[i], &start->request);
	}
	if (starts->all != starts->few)
		free(starts->all);
}
