/* MPI_Init and MPI_Finalize. */
#pragma once

#include "wrappers/mpi/module/call.h"

void world_init_begin(struct mpi_call *call);
void world_init_end(struct mpi_call *call);
void world_finalize_begin(struct mpi_call *call);
void world_finalize_end(struct mpi_call *call);
