/* The collectives that create and destroy communicators. `made` may be MPI_COMM_NULL. */
#pragma once

#include "wrappers/mpi/module/collectives.h"

/* These end a collective on the parent. */
void creation_from_parent(struct mpi_call *call, MPI_Comm made);
void creation_by_copy(struct mpi_call *call, MPI_Comm made);

/* These end one that began on MPI_COMM_SELF, and belongs to the new communicator if there is one.
 */
void creation_by_members(struct mpi_call *call, enum mpi_comm_origin origin, MPI_Comm parent,
			 uint32_t tag, MPI_Comm made);
void creation_by_leaders(struct mpi_call *call, MPI_Comm local, int leader, MPI_Comm bridge,
			 MPI_Comm made);

/* Spawning and connecting. `port` may be NULL, and is read only at the root. */
void creation_link_begin(struct mpi_call *call, MPI_Comm comm);
void creation_by_link(struct mpi_call *call, enum mpi_link_kind kind, const char *port, int root,
		      MPI_Comm made);

/* Returns what was known of the communicator, for destruction_end(). */
struct comm destruction_begin(struct mpi_call *call, const MPI_Comm *handle);
void destruction_end(struct mpi_call *call, int result, struct comm known);
