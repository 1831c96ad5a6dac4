#include "wrappers/mpi/module/collectives.h"

enum {
	MARKS_PER_DOUBLING = 8
};

void collective_announce(struct mpi_call *call, uint32_t object, enum mpi_operation operation,
			 uint32_t root)
{
	call->operation.collective = (struct mpi_collective){
		.object = object,
		.request = call->request ? requests_new_id() : 0,
		.operation = operation,
		.root = root,
	};
	if (unlikely(settings.ring_size))
		call->since = clock_ticks();
	if (!call->request)
		call_announce(call, EVENT_MPI_COLLECTIVE_BEGIN, COLLECTIVE_BEGIN_SIZE);
	else if (!call->persistent)
		call_announce(call, EVENT_MPI_COLLECTIVE_START, sizeof call->operation.step);
}

void collective_begin(struct mpi_call *call, enum mpi_operation operation, MPI_Comm comm)
{
	call_uses(call, comm);
	collective_announce(call, call->comm->id, operation, ROOT_NONE);
}

void collective_begin_rooted(struct mpi_call *call, enum mpi_operation operation, MPI_Comm comm,
			     int root)
{
	uint32_t stored = root;

	if (root == MPI_ROOT)
		stored = ROOT_SELF;
	else if (root == MPI_PROC_NULL)
		stored = ROOT_THIS_GROUP;
	call_uses(call, comm);
	collective_announce(call, call->comm->id, operation, stored);
}

/* The marks thin out as the run goes on, so that they take next to no room. */
static __attribute__((noinline)) void mark_clock(const struct mpi_call *call)
{
	static uint64_t meetings, gap = 1;
	const struct mpi_collective *collective = &call->operation.collective;
	struct mpi_clock_mark mark = { call->since, clock_ticks() };
	bool all_meet = collective->operation == OPERATION_BARRIER ||
			(collective->operation == OPERATION_ALLREDUCE && collective->sent) ||
			collective->created == OBJECT_COMM_WORLD;

	if (call->request || collective->object != OBJECT_COMM_WORLD || !all_meet ||
	    meetings++ % gap)
		return;
	if (meetings > 2 * MARKS_PER_DOUBLING * gap)
		gap *= 2;
	definition_put(DEFINE_MPI_CLOCK_MARK, &mark, sizeof mark, NULL, 0);
}

void collective_end(struct mpi_call *call, struct volume volume)
{
	struct mpi_collective *collective = &call->operation.collective;

	collective->sent = volume.sent;
	collective->received = volume.received;
	if (unlikely(settings.ring_size))
		mark_clock(call);
	if (call->request)
		call_add_request(call, REQUEST_COLLECTIVE);
	else
		span_put(&call->span, EVENT_MPI_COLLECTIVE_END, collective, sizeof *collective);
}
