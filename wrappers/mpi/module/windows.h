/* One-sided communication. The converter works out which transfers a synchronisation completes,
 * unless several threads may use a window: see transfers.h. */
#pragma once

#include "wrappers/mpi/module/collectives.h"

enum epoch {
	EPOCH_ACCESS,
	EPOCH_EXPOSURE,
};

/* 0 for an unknown window. */
uint32_t window_id(MPI_Win handle);

void window_create_begin(struct mpi_call *call, enum mpi_operation operation);
void window_create_end(struct mpi_call *call, MPI_Comm comm, MPI_Win made);

/* collective_end() ends it. */
void window_free_begin(struct mpi_call *call, const MPI_Win *handle);

void window_fence_begin(struct mpi_call *call, MPI_Win handle);
void window_fence_end(struct mpi_call *call);

void window_transfer(struct mpi_call *call, MPI_Win handle, enum mpi_transfer_kind kind, int target,
		     uint64_t sent, uint64_t received);

/* `target` is NULL for all. A lock is requested before the call; the rest follow theirs. */
void window_lock(struct mpi_call *call, MPI_Win handle, int type, const int *target);
void window_sync(struct mpi_call *call, MPI_Win handle, enum mpi_sync_kind kind, const int *target);

void window_open_epoch(struct mpi_call *call, MPI_Win handle, enum epoch epoch, MPI_Group group);
void window_close_epoch(struct mpi_call *call, MPI_Win handle, enum epoch epoch, bool closed);
