/* Collective operations: blocking ones, or the start or preparation of those that make a request.
 */
#pragma once

#include "wrappers/mpi/module/call.h"
#include "wrappers/mpi/module/volumes.h"

void collective_begin(struct mpi_call *call, enum mpi_operation operation, MPI_Comm comm);
void collective_begin_rooted(struct mpi_call *call, enum mpi_operation operation, MPI_Comm comm,
			     int root);

/* Begins one on a communicator or window that is given by its id. */
void collective_announce(struct mpi_call *call, uint32_t object, enum mpi_operation operation,
			 uint32_t root);

void collective_end(struct mpi_call *call, struct volume volume);
