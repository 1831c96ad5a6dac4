/* Whether MPI is running, by MPI_Init or by sessions. */
#pragma once

#include "wrappers/mpi/module/library.h"

enum world_phase {
	WORLD_UNSTARTED,
	WORLD_INITIALIZED,
	WORLD_FINALIZED,
};

/* As far as our wrappers have seen. */
extern enum world_phase world_phase;

/* Whether MPI may be asked about its objects. */
bool world_is_running(void);

/* Gives the group of all ranks, which the caller frees. Returns false if MPI is not running. */
bool world_group(MPI_Group *group);

void world_add_session(MPI_Session session);
void world_session_closing(const MPI_Session *session);
