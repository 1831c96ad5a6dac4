/* The calls that complete requests. MPI overwrites the handles, so they are copied first. */
#pragma once

#include "wrappers/mpi/module/call.h"

enum {
	BATCH_ON_STACK = 32
};

struct batch {
	int count; /* 0 if the requests cannot be followed. */
	const MPI_Request *current;
	MPI_Request *handles;
	MPI_Status *statuses;
	void *allocated;
	uint64_t horizon;
	MPI_Request few_handles[BATCH_ON_STACK];
	MPI_Status few_statuses[BATCH_ON_STACK];
};

/* These return the status or statuses to pass on: ours, if the program ignores them. */
MPI_Status *completion_begin_one(struct batch *batch, int count, const MPI_Request *requests,
				 MPI_Status *status);
MPI_Status *completion_begin_many(struct batch *batch, int count, const MPI_Request *requests,
				  MPI_Status *statuses);

/* One of these follows each beginning. `done` is a test's flag, or NULL for a wait. `index`
 * is NULL if the call takes one request. */
void completion_end_one(struct mpi_call *call, struct batch *batch, int result, const int *index,
			const int *done);
void completion_end_all(struct mpi_call *call, struct batch *batch, int result, const int *done);
void completion_end_some(struct mpi_call *call, struct batch *batch, int result, const int *count,
			 const int *indices);

/* These go before and after MPI_Request_free. The first returns `was_complete`. */
bool completion_free_begin(struct batch *batch, const MPI_Request *variable);
void completion_freed(struct mpi_call *call, struct batch *batch, bool was_complete);

/* MPI_Request_get_status has found a request complete, which stays the program's. */
void completion_seen(struct mpi_call *call, MPI_Request handle, const MPI_Status *status);

/* From now on, statuses are checked for cancellation. */
void completion_may_cancel(void);
