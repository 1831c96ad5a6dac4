#include "wrappers/mpi/module/windows.h"

#include "wrappers/mpi/module/groups.h"
#include "wrappers/mpi/module/transfers.h"

struct window {
	uint32_t id;
	bool owns_memory;
	uint32_t partners[2]; /* A group for each enum epoch. */
};

static struct map windows;

static struct window *window_find(MPI_Win handle)
{
	return handle_find(&windows, (uintptr_t)handle);
}

uint32_t window_id(MPI_Win handle)
{
	const struct window *window = window_find(handle);

	return window ? window->id : 0;
}

void window_create_begin(struct mpi_call *call, enum mpi_operation operation)
{
	collective_announce(call, object_new_id(), operation, ROOT_NONE);
}

void window_create_end(struct mpi_call *call, MPI_Comm comm, MPI_Win made)
{
	const struct mpi_collective *creation = &call->operation.collective;
	struct mpi_window_definition definition = { creation->object, comm_adopt(comm)->id };
	struct window *window = handle_claim(&windows, (uintptr_t)made, sizeof *window);

	if (window)
		*window = (struct window){
			definition.id, creation->operation == OPERATION_CREATE_HANDLE_AND_ALLOCATE
		};
	definition_put(DEFINE_MPI_WINDOW, &definition, sizeof definition, NULL, 0);
	collective_end(call, NO_VOLUME);
}

void window_free_begin(struct mpi_call *call, const MPI_Win *handle)
{
	const struct window *window = handle ? window_find(*handle) : NULL;

	if (window)
		collective_announce(call, window->id,
				    window->owns_memory ? OPERATION_DESTROY_HANDLE_AND_DEALLOCATE
							: OPERATION_DESTROY_HANDLE,
				    ROOT_NONE);
}

void window_fence_begin(struct mpi_call *call, MPI_Win handle)
{
	collective_announce(call, window_id(handle), OPERATION_BARRIER, ROOT_NONE);
	transfers_sync_begin(call);
}

void window_fence_end(struct mpi_call *call)
{
	transfers_complete(call, call->operation.collective.object, EVERY_TARGET, COMPLETE_EPOCH);
	collective_end(call, NO_VOLUME);
}

void window_transfer(struct mpi_call *call, MPI_Win handle, enum mpi_transfer_kind kind, int target,
		     uint64_t sent, uint64_t received)
{
	struct mpi_transfer *transfer = &call->operation.transfer;
	bool real = target != MPI_PROC_NULL;

	if (real) {
		uint32_t window = window_id(handle);
		uint32_t id = call->request
				      ? requests_new_id()
				      : transfers_open(call, window, target, kind == TRANSFER_GET);

		*transfer = (struct mpi_transfer){ window, id, kind, target, sent, received };
		span_put(&call->span, EVENT_MPI_TRANSFER, transfer, sizeof *transfer);
	}
	if (call->request)
		call_add_request(call, real ? REQUEST_TRANSFER : REQUEST_OTHER);
}

void window_lock(struct mpi_call *call, MPI_Win handle, int type, const int *target)
{
	if (target && *target == MPI_PROC_NULL)
		return;
	call->operation.sync = (struct mpi_sync){ window_id(handle),
						  type == MPI_LOCK_EXCLUSIVE ? SYNC_LOCK_EXCLUSIVE
									     : SYNC_LOCK_SHARED,
						  target ? (uint32_t)*target : EVERY_TARGET };
	call_announce(call, EVENT_MPI_SYNC, sizeof call->operation.sync);
}

static void put_sync(struct mpi_call *call, uint32_t window, enum mpi_sync_kind kind,
		     uint32_t partner)
{
	struct mpi_sync sync = { window, kind, partner };

	span_put(&call->span, EVENT_MPI_SYNC, &sync, sizeof sync);
}

void window_sync(struct mpi_call *call, MPI_Win handle, enum mpi_sync_kind kind, const int *target)
{
	uint32_t window = window_id(handle), partner = target ? (uint32_t)*target : EVERY_TARGET;

	if (target && *target == MPI_PROC_NULL)
		return;
	transfers_complete(call, window, partner,
			   kind == SYNC_FLUSH_LOCAL ? COMPLETE_LOCALLY : COMPLETE_EVERYWHERE);
	put_sync(call, window, kind, partner);
}

void window_open_epoch(struct mpi_call *call, MPI_Win handle, enum epoch epoch, MPI_Group group)
{
	struct window *window = window_find(handle);

	if (!window)
		return;
	window->partners[epoch] = group_define(group);
	put_sync(call, window->id, SYNC_EPOCH_OPEN, window->partners[epoch]);
}

void window_close_epoch(struct mpi_call *call, MPI_Win handle, enum epoch epoch, bool closed)
{
	const struct window *window = window_find(handle);
	enum mpi_sync_kind kind = SYNC_EXPOSURE_GOES_ON;

	if (closed) {
		call_keep(call);
		kind = epoch == EPOCH_ACCESS ? SYNC_ACCESS_CLOSE : SYNC_EXPOSURE_CLOSE;
	}
	if (window && kind == SYNC_ACCESS_CLOSE)
		transfers_complete(call, window->id, EVERY_TARGET, COMPLETE_EPOCH);
	if (window)
		put_sync(call, window->id, kind, window->partners[epoch]);
}
