/* One call of an MPI function, from its wrapper's point of view. Only the outermost is recorded.
 *
 * Until the real function has accepted them, arguments may be invalid, and MPI must not be asked
 * about them: it would raise another error than the program's own. Yet a message must be in the
 * trace before it can arrive, and while its sender hangs. So a record is announced before the call
 * with what is safe to know, and completed or made void afterwards. */
#pragma once

#include "wrappers/mpi/module/polling.h"
#include "wrappers/mpi/module/requests.h"
#include "wrappers/mpi/module/world.h"

/* MPI's own locks, sockets and calls to itself. */
#define MUTED_IN_MPI                                                                  \
	(INTERFACE_MPI | INTERFACE_MPI_QUERIES | INTERFACE_PTHREAD | INTERFACE_WAIT | \
	 INTERFACE_OPENCL | INTERFACE_CUDA)

struct mpi_call {
	struct span span;
	struct mute outer_mute;
	const struct mpi_function *function;
	void *next;
	uint64_t since; /* When it began, if the span does not know. */

	MPI_Request *request; /* Where it returns a new request, or NULL. */
	bool persistent;
	bool truncated;          /* The message that it has received was too long. */
	const struct comm *comm; /* NULL until call_uses(). */
	MPI_Comm comm_handle;
	union operation operation;
};

/* If a Fortran binding is passing its call on as `function`, returns where the program called the
 * binding and lifts the binding's mute. Else NULL. */
const void *fortran_claim(const struct mpi_function *function);

/* Whether the wrapper at `frame` is beneath another. Ends the mute of one that an exception left.
 */
SHIM_INLINE bool call_is_nested(uintptr_t frame)
{
	if (likely(!(this_thread.muted & INTERFACE_MPI)))
		return false;
	if (span_muted_at(INTERFACE_MPI, frame))
		return true;
	span_unmute((struct mute){ 0 });
	return false;
}

/* Sets `call->next`. Returns false for a nested call, of which nothing else may be asked. */
bool call_begin(struct mpi_call *call, const struct mpi_function *function, const void *site,
		uintptr_t frame);

/* Reads the clock, and settles the announcement and the communicator. Returns the result to record
 * by: an error that a handler has hidden, or success if a message was only too long. */
int call_returned(struct mpi_call *call, int result);
void call_end(struct mpi_call *call);

/* Until call_end(). Some libraries read 100,000 lines of /proc as they start. */
#define call_mute_files() span_mute(INTERFACE_IO | INTERFACE_STDIO)

/* Records a throttled poll after all, since it bore fruit. After call_returned(). */
static inline void call_keep(struct mpi_call *call)
{
	if (unlikely(call->span.state == SPAN_COUNTED)) {
		polling_report(call->span.stream, call->since);
		span_keep(&call->span, call->since);
		span_returned(&call->span);
	}
}

static inline void call_makes_request(struct mpi_call *call, MPI_Request *request, bool persistent)
{
	call->request = request;
	call->persistent = persistent;
}

/* Names the call's communicator, whose id is the operation's object. */
static inline void call_uses(struct mpi_call *call, MPI_Comm handle)
{
	call->comm_handle = handle;
	call->comm = comm_find(handle);
	call->operation.step.object = call->comm->id;
}

/* The status to pass on, which lasts as long as the calling block. */
#define STATUS(status) ((status) == MPI_STATUS_IGNORE ? &(MPI_Status){ 0 } : (status))

/* Announces the first `size` bytes of the call's operation. */
SHIM_INLINE void call_announce(struct mpi_call *call, unsigned kind, size_t size)
{
	span_announce(&call->span, kind, &call->operation, size);
}

/* Copies a member of the call's operation to its announcement. */
#define call_amend(call, member)                                                                \
	span_amend(&(call)->span, offsetof(union operation, member), &(call)->operation.member, \
		   sizeof(call)->operation.member)

/* Tracks the request that the call has returned, with the call's operation. */
void call_add_request(struct mpi_call *call, enum request_kind kind);
