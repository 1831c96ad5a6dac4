#include "wrappers/mpi/module/completion.h"

#include "wrappers/mpi/module/messages.h"
#include "wrappers/mpi/module/world.h"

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

/* MPICH leaves the status of an MPI_Isendrecv empty, so the receive is given as it was posted. */
static void report_exchange(struct span *span, const union operation *operation)
{
	static bool noted;
	struct mpi_message receive = operation->exchange.receive;

	if (receive.request && (int)receive.peer >= 0 && (int)receive.tag >= 0)
		span_put(span, EVENT_MPI_RECEIVE_DONE, &receive, sizeof receive);
	else if (receive.request && !__atomic_exchange_n(&noted, true, __ATOMIC_RELAXED))
		definition_note("a receive by MPI_Isendrecv with a wildcard is left out");
	if (operation->exchange.send_request)
		step_put(span, EVENT_MPI_SEND_DONE,
			 (struct mpi_step){ receive.comm, operation->exchange.send_request });
}

__attribute__((noinline)) static void report_other(struct span *span, struct request *request,
						   const MPI_Status *status)
{
	union operation *operation = &request->operation;

	switch (request->kind) {
	case REQUEST_EXCHANGE:
		report_exchange(span, operation);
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
		receive_put(span, request->recorded ? EVENT_MPI_RECEIVE_DONE : EVENT_MPI_RECEIVE,
			    step, status);
	else if (!request->recorded)
		return;
	else if (request->kind == REQUEST_SEND && !was_cancelled(status))
		step_put(span, EVENT_MPI_SEND_DONE, step);
	else if (request->kind == REQUEST_SEND || request->kind == REQUEST_RECEIVE)
		span_put(span, EVENT_MPI_CANCELLED, &step, sizeof step);
	else
		report_other(span, request, status);
}

/* `status` is NULL if the request failed. `stays` keeps even one that is not persistent. */
static void complete(struct mpi_call *call, MPI_Request handle, uint64_t horizon,
		     const MPI_Status *status, bool stays)
{
	struct request request;

	if (handle == MPI_REQUEST_NULL || !requests_take(handle, horizon, &request))
		return;
	if (request.active && status)
		report(call, &request, status);
	request.active = false;
	if (request.persistent || stays)
		requests_restore(handle, &request);
}

void completion_seen(struct mpi_call *call, MPI_Request handle, const MPI_Status *status)
{
	complete(call, handle, UINT64_MAX, status, true);
}

void completion_freed(struct mpi_call *call, struct batch *batch)
{
	struct request request;

	if (batch->count && requests_take(batch->handles[0], batch->horizon, &request) &&
	    request.kind == REQUEST_SEND && request.active && request.recorded)
		step_put(&call->span, EVENT_MPI_SEND_DONE, request.operation.step);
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

static void complete_at(struct mpi_call *call, struct batch *batch, int index,
			const MPI_Status *status)
{
	if (index >= 0 && index < batch->count)
		complete(call, batch->handles[index], batch->horizon, status, false);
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
	int class = result;

	if (result != MPI_SUCCESS && world_is_running())
		PMPI(Error_class)(result, &class);
	return class == MPI_SUCCESS || class == MPI_ERR_IN_STATUS;
}

static void complete_listed(struct mpi_call *call, struct batch *batch, int result, int index,
			    const MPI_Status *status)
{
	if (result == MPI_SUCCESS || status->MPI_ERROR == MPI_SUCCESS)
		complete_at(call, batch, index, status);
	else if (status->MPI_ERROR != MPI_ERR_PENDING)
		complete_at(call, batch, index, NULL);
}

static void batch_end(struct batch *batch)
{
	if (unlikely(batch->allocated))
		free(batch->allocated);
}

void completion_end_one(struct mpi_call *call, struct batch *batch, int result, int index,
			const int *done)
{
	if (unlikely(result != MPI_SUCCESS))
		drop_failed(call, batch);
	else if (!done || *done)
		complete_at(call, batch, index, batch->statuses);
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
