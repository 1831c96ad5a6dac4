#include "wrappers/mpi/module/call.h"

#include "wrappers/mpi/module/errors.h"

SHIM_THREAD_LOCAL struct polling polling;

SHIM_INLINE void open_call(struct mpi_call *call, const struct mpi_function *function,
			   const void *site)
{
	call->function = function;
	call->request = NULL;
	call->persistent = call->truncated = false;
	call->comm = NULL;
	call->operation.message = (struct mpi_message){ 0 };
	if (unlikely(polling.ticks) && !(function->call.flags & CALL_MAY_THROTTLE))
		polling_report(stream_current(), clock_ticks());
	if (!span_enter(&call->span, &function->call, site) && call->span.state == SPAN_COUNTED)
		call->since = clock_ticks();
}

bool call_begin(struct mpi_call *call, const struct mpi_function *function, const void *site,
		uintptr_t frame)
{
	bool nested = call_is_nested(frame);

	call->next = function->next;
	if (unlikely(mpi_detour.next)) {
		call->next = mpi_detour.next;
		mpi_detour.next = NULL;
	}
	call->outer_mute = span_mute_at(0, frame);
	if (unlikely(nested) && !(site = fortran_claim(function)))
		return false;
	open_call(call, function, site);
	span_mute_at(MUTED_IN_MPI, frame);
	return true;
}

/* A call that fails only because a message was too long has still sent and received. */
__attribute__((noinline)) static int settle_error(struct mpi_call *call, int result)
{
	if (errors_class(result) != MPI_ERR_TRUNCATE) {
		span_amend(&call->span, offsetof(struct mpi_step, object), &(uint32_t){ 0 },
			   sizeof(uint32_t));
		return result;
	}
	call->truncated = true;
	return call->function->call.role == ROLE_POINT2POINT && !call->request ? MPI_SUCCESS
									       : result;
}

static void settle_comm(struct mpi_call *call)
{
	call->comm = comm_adopt(call->comm_handle);
	call->operation.step.object = call->comm->id;
	call_amend(call, step.object);
}

int call_returned(struct mpi_call *call, int result)
{
	span_returned(&call->span);
	if (unlikely(__atomic_load_n(&errors_seen, __ATOMIC_RELAXED))) {
		int handled = errors_take();

		result = result == MPI_SUCCESS ? handled : result;
	}
	if (unlikely(result != MPI_SUCCESS))
		result = settle_error(call, result);
	if (unlikely(call->comm == &unknown_comm) && result == MPI_SUCCESS)
		settle_comm(call);
	return result;
}

void call_end(struct mpi_call *call)
{
	if (unlikely(call->span.state == SPAN_COUNTED) &&
	    call->function->call.interface == INTERFACE_MPI)
		polling_add(call->since, clock_ticks());
	span_unmute(call->outer_mute);
	span_leave(&call->span);
}

void call_add_request(struct mpi_call *call, enum request_kind kind)
{
	requests_add(call->request, kind, &call->operation, call->persistent,
		     span_recorded(&call->span));
}
