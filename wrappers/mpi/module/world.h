/* Defines this process's place in its world, and the communicators that it finds there. */
#pragma once

#include "wrappers/mpi/module/comms.h"
#include "wrappers/mpi/module/running.h"

/* Whether the thread that completes a one-sided transfer may be another than its starter. */
extern bool threads_may_share_windows;

/* Defines the world, once, if MPI has started. `since` is when it began to, or 0. */
void world_start(uint64_t since);

/* Finds a valid communicator, and defines it if its creation was not seen. */
const struct comm *comm_adopt(MPI_Comm handle);

/* A hash of the name by which the worlds that this process spawns will know it, or 0. */
uint64_t world_spawner_name(void);

void world_session_opened(MPI_Session session);
