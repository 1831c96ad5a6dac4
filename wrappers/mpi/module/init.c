#include "wrappers/mpi/module/init.h"

#include "wrappers/mpi/module/collectives.h"
#include "wrappers/mpi/module/groups.h"

void world_init_begin(struct mpi_call *call)
{
	call->since = clock_ticks();
	collective_announce(call, OBJECT_COMM_WORLD, OPERATION_CREATE_HANDLE, ROOT_NONE);
}

void world_init_end(struct mpi_call *call)
{
	world_start(call->since);
	call->operation.collective.created = OBJECT_COMM_WORLD;
	collective_end(call, NO_VOLUME);
}

void world_finalize_begin(struct mpi_call *call)
{
	groups_release();
	collective_announce(call, OBJECT_COMM_WORLD, OPERATION_DESTROY_HANDLE, ROOT_NONE);
}

void world_finalize_end(struct mpi_call *call)
{
	world_phase = WORLD_FINALIZED;
	collective_end(call, NO_VOLUME);
	comm_forget(MPI_COMM_WORLD);
	comm_forget(MPI_COMM_SELF);
}
