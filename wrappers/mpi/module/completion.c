#include "wrappers/mpi/module/completion.h"

#include "wrappers/mpi/module/errors.h"
#include "wrappers/mpi/module/expected.h"
#include "wrappers/mpi/module/freed.h"
#include "wrappers/mpi/module/messages.h"

#include <stdlib.h>

static bool may_cancel;

void completion_may_cancel(void)
{
	__atomic_store_n(&may_cancel, true, __ATOMIC_RELAXED);
}

/* ---- Records */

static bool was_cancelled(const MPI_Status *status)
{
	int cancelled = 0;

	if (unlikely(__atomic_load_n(&may_cancel, __ATOMIC_RELAXED)))
		PMPI(Test_cancelled)(status, &cancelled);
	return cancelled;
}

static void report_exchange(struct mpi_call *call, const union operation *operation,
			    const MPI_Status *status)
{
	struct span *span = &call->span;
	struct mpi_message receive = operation->exchange.receive;

	if (receive.request && STATUSES_ARE_COMPLETE)
		receive_put(call, EVENT_MPI_RECEIVE_DONE, operation->step, status);
	else if (receive.request)
		receive_put_incomplete(span, EVENT_MPI_RECEIVE_DONE, receive);
	if (operation->exchange.send_request)
		step_put(span, EVENT_MPI_SEND_DONE,
			 (struct mpi_step){ receive.comm, operation->exchange.send_request });
}

__attribute__((noinline)) static void report_other(struct mpi_call *call, struct request *request,
						   const MPI_Status *status)
{
	struct span *span = &call->span;
	union operation *operation = &request->operation;

	switch (request->kind) {
	case REQUEST_EXCHANGE:
		report_exchange(call, operation, status);
		break;
	case REQUEST_COLLECTIVE:
		span_put(span, EVENT_MPI_COLLECTIVE_DONE, operation, sizeof operation->collective);
		break;
	case REQUEST_TRANSFER:
		span_put(span, EVENT_MPI_TRANSFER_DONE, operation, sizeof operation->transfer);
		break;
	case REQUEST_ACCESS:
		operation->access.bytes = status_bytes(status);
		span_put(span, EVENT_MPI_ACCESS_DONE, operation, sizeof operation->access);
		break;
	}
}

/* A receive that was posted during a pause is told as a blocking one, since its send may be there.
 */
static void report(struct mpi_call *call, struct request *request, const MPI_Status *status)
{
	struct span *span = &call->span;
	struct mpi_step step = request->operation.step;

	call_keep(call);
	if (request->kind == REQUEST_RECEIVE && !was_cancelled(status))
		receive_put(call, request->recorded ? EVENT_MPI_RECEIVE_DONE : EVENT_MPI_RECEIVE,
			    step, status);
	else if (!request->recorded)
		return;
	else if (request->kind == REQUEST_SEND && !was_cancelled(status))
		step_put(span, EVENT_MPI_SEND_DONE, step);
	else if (request->kind == REQUEST_SEND || request->kind == REQUEST_RECEIVE)
		span_put(span, EVENT_MPI_CANCELLED, &step, sizeof step);
	else
		report_other(call, request, status);
}

/* `status` is NULL if the request failed. */
static void complete(struct mpi_call *call, struct request_name name, enum request_fate fate,
		     const MPI_Status *status)
{
	struct request request;

	if (name.handle == MPI_REQUEST_NULL || !requests_find(name, fate, &request) ||
	    !request.active)
		return;
	if ((request.kind == REQUEST_RECEIVE || request.kind == REQUEST_EXCHANGE) &&
	    request.operation.step.request)
		expected_end(call, request.operation.step.request);
	if (status)
		report(call, &request, status);
}

void completion_seen(struct mpi_call *call, MPI_Request handle, const MPI_Status *status)
{
	complete(call, (struct request_name){ handle, NULL, UINT64_MAX }, FATE_INACTIVE, status);
}

/* ---- Batches */

SHIM_INLINE void batch_begin(struct batch *batch, int count, const MPI_Request *requests,
			     bool needs_statuses)
{
	batch->count = requests && count > 0 ? count : 0;
	batch->current = requests;
	batch->handles = batch->few_handles;
	batch->statuses = batch->few_statuses;
	batch->allocated = NULL;
	batch->horizon = requests_horizon();
	if (unlikely(batch->count > BATCH_ON_STACK)) {
		size_t status_size = needs_statuses ? sizeof(MPI_Status) : 0;

		batch->allocated = malloc(count * (sizeof(MPI_Request) + status_size));
		batch->handles = batch->allocated;
		if (batch->allocated)
			batch->statuses = (MPI_Status *)(batch->handles + count);
		else
			batch->count = 0;
	}
	if (batch->count == 1)
		batch->handles[0] = requests[0];
	else if (batch->count)
		memcpy(batch->handles, requests, batch->count * sizeof(MPI_Request));
}

MPI_Status *completion_begin_one(struct batch *batch, int count, const MPI_Request *requests,
				 MPI_Status *status)
{
	batch_begin(batch, count, requests, false);
	return batch->statuses = status == MPI_STATUS_IGNORE ? batch->few_statuses : status;
}

MPI_Status *completion_begin_many(struct batch *batch, int count, const MPI_Request *requests,
				  MPI_Status *statuses)
{
	batch_begin(batch, count, requests, statuses == MPI_STATUSES_IGNORE);
	if (statuses != MPI_STATUSES_IGNORE || !batch->count)
		batch->statuses = statuses;
	return batch->statuses;
}

static struct request_name name_at(const struct batch *batch, int index)
{
	return (struct request_name){ batch->handles[index], &batch->current[index],
				      batch->horizon };
}

static void complete_at(struct mpi_call *call, struct batch *batch, int index,
			const MPI_Status *status)
{
	if (index >= 0 && index < batch->count)
		complete(call, name_at(batch, index), FATE_COMPLETED, status);
}

/* After an error without details, the requests that are gone have failed. */
__attribute__((cold)) static void drop_failed(struct mpi_call *call, struct batch *batch)
{
	for (int i = 0; i < batch->count; i++)
		if (batch->current[i] != batch->handles[i])
			complete_at(call, batch, i, NULL);
}

static bool has_statuses(int result)
{
	return result == MPI_SUCCESS || errors_class(result) == MPI_ERR_IN_STATUS;
}

static void complete_listed(struct mpi_call *call, struct batch *batch, int result, int index,
			    const MPI_Status *status)
{
	int class = likely(result == MPI_SUCCESS) ? MPI_SUCCESS : errors_class(status->MPI_ERROR);

	call->truncated = class == MPI_ERR_TRUNCATE;
	if (class != MPI_ERR_PENDING)
		complete_at(call, batch, index,
			    class == MPI_SUCCESS || call->truncated ? status : NULL);
}

static void batch_end(struct batch *batch)
{
	if (unlikely(batch->allocated))
		free(batch->allocated);
}

void completion_end_one(struct mpi_call *call, struct batch *batch, int result, const int *index,
			const int *done)
{
	if (unlikely(result != MPI_SUCCESS) && !call->truncated)
		drop_failed(call, batch);
	else if (!done || *done)
		complete_at(call, batch, index ? *index : 0, batch->statuses);
	batch_end(batch);
}

void completion_end_all(struct mpi_call *call, struct batch *batch, int result, const int *done)
{
	if (!has_statuses(result))
		drop_failed(call, batch);
	else if (result != MPI_SUCCESS || !done || *done)
		for (int i = 0; i < batch->count; i++)
			complete_listed(call, batch, result, i, &batch->statuses[i]);
	batch_end(batch);
}

void completion_end_some(struct mpi_call *call, struct batch *batch, int result, const int *count,
			 const int *indices)
{
	if (!has_statuses(result))
		drop_failed(call, batch);
	else
		for (int i = 0; i < batch->count && i < *count; i++)
			complete_listed(call, batch, result, indices[i], &batch->statuses[i]);
	batch_end(batch);
}

/* ---- Freeing */

/* This is the last chance to ask whether a receive was cancelled, or what it has received. */
bool completion_free_begin(struct batch *batch, const MPI_Request *variable)
{
	MPI_Status *status = completion_begin_one(batch, 1, variable, MPI_STATUS_IGNORE);
	struct request request;
	int done = false;

	if (batch->count &&
	    (GET_STATUS_IS_SILENT || __atomic_load_n(&may_cancel, __ATOMIC_RELAXED)) &&
	    requests_find(name_at(batch, 0), FATE_UNCHANGED, &request) &&
	    request.kind == REQUEST_RECEIVE && request.active)
		return PMPI(Request_get_status)(*variable, &done, status) == MPI_SUCCESS && done;
	return false;
}

void completion_freed(struct mpi_call *call, struct batch *batch, bool was_complete)
{
	struct request request;
	const union operation *operation = &request.operation;

	if (!batch->count || !requests_find(name_at(batch, 0), FATE_REMOVED, &request) ||
	    !request.active || !request.recorded)
		return;
	if (request.kind == REQUEST_RECEIVE)
		expected_end(call, operation->step.request);
	if (was_complete)
		report(call, &request, batch->statuses);
	else if (request.kind == REQUEST_SEND)
		step_put(&call->span, EVENT_MPI_SEND_DONE, operation->step);
	else if (request.kind == REQUEST_RECEIVE ||
		 (request.kind == REQUEST_EXCHANGE && operation->message.request))
		freed_add(&operation->message);
}
