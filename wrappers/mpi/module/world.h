/* MPI's start and end, by MPI_Init or by sessions, and this process's place in its world. */
#pragma once

#include "wrappers/mpi/module/library.h"

struct mpi_call;

/* Whether MPI may be asked about its objects. */
bool world_is_running(void);

/* Gives the group of all ranks, which the caller frees. Returns false if MPI is not running. */
bool world_group(MPI_Group *group);

/* Catches up if MPI was started by a call that bypassed us. */
void world_start_unseen(void);

/* A hash of the name by which the worlds that this process spawns will know it, or 0. */
uint64_t world_spawner_name(void);

void world_init_begin(struct mpi_call *call);
void world_init_end(struct mpi_call *call);
void world_finalize_begin(struct mpi_call *call);
void world_finalize_end(struct mpi_call *call);

#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
void world_session_opened(MPI_Session session);
void world_session_closing(const MPI_Session *session);
#endif
