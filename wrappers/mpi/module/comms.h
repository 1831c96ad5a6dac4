/* Communicators: their table, and their definitions. Any thread may call in. */
#pragma once

#include "wrappers/mpi/module/objects.h"

struct comm {
	uint32_t id;
	int rank, size;
	int remote_size; /* 0 in an intra-communicator. */
	uint32_t group, remote_group;
};

/* Stands for a handle that is invalid or not yet known. Its id is 0. */
extern const struct comm unknown_comm;
extern struct map comm_table;

static inline const struct comm *comm_find(MPI_Comm handle)
{
	const struct comm *comm = handle_find(&comm_table, (uintptr_t)handle);

	return likely(comm && comm->id) ? comm : &unknown_comm;
}

/* Defines a valid communicator. `definition` gives origin, parent and tag, and may give the id and
 * the remote group. MPI_COMM_NULL gives the unknown one. */
const struct comm *comm_define(MPI_Comm handle, struct mpi_comm_definition definition);

/* Defines a duplicate, without touching it: MPI_Comm_idup's is not yet valid. */
const struct comm *comm_define_copy(MPI_Comm handle, MPI_Comm original);

/* Defines the inter-communicator that a link has produced. */
const struct comm *comm_define_link(MPI_Comm handle, struct mpi_link_definition link);

/* Call it before MPI frees the handle, which another thread may get at once. Returns what was
 * known, for comm_remember() if the call fails. */
struct comm comm_forget(MPI_Comm handle);
const struct comm *comm_remember(MPI_Comm handle, struct comm comm);
