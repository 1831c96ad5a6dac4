/* The bytes that a successful collective has moved, counted as if each block went straight to each
 * recipient, oneself included unless in place. Arguments that MPI ignores are never read. */
#pragma once

#include "wrappers/mpi/module/comms.h"

struct volume {
	uint64_t sent, received;
};

#define NO_VOLUME ((struct volume){ 0, 0 })

/* A block for each rank. */
struct blocks {
	enum {
		ONE_COUNT,
		INT_COUNTS,
		LARGE_COUNTS
	} form;
	bool many_types;
	intptr_t counts, types; /* A value, or the address of an array. */
};

/* clang-format off */
#define EACH(counts, types) (struct blocks){                                                       \
	_Generic(counts, const int *: INT_COUNTS, const MPI_Count *: LARGE_COUNTS, default: ONE_COUNT), \
	_Generic(types, MPI_Datatype: false, default: true), (intptr_t)(counts), (intptr_t)(types) }
/* clang-format on */

/* `buffer` is the one that may be MPI_IN_PLACE. */
struct volume volume_gather(const struct comm *comm, int root, const void *buffer,
			    struct blocks out, struct blocks in);
struct volume volume_scatter(const struct comm *comm, int root, const void *buffer,
			     struct blocks out, struct blocks in);
struct volume volume_allgather(const struct comm *comm, const void *buffer, struct blocks out,
			       struct blocks in);
struct volume volume_alltoall(const struct comm *comm, const void *buffer, struct blocks out,
			      struct blocks in);
struct volume volume_reduce_scatter(const struct comm *comm, const void *buffer,
				    struct blocks blocks);
struct volume volume_scan(const struct comm *comm, bool with_own, struct blocks blocks);
struct volume volume_neighbours(const struct comm *comm, MPI_Comm handle, struct blocks out,
				struct blocks in);
