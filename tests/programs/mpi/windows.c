/* Two ranks, which work on each other's window under each kind of synchronisation. */
#include "check.h"

static int data[4], result[4];

static void with_locks(MPI_Win window, int other)
{
	MPI_Request request;

	MPI_Win_lock(MPI_LOCK_EXCLUSIVE, other, 0, window);
	MPI_Accumulate(data, 1, MPI_INT, other, 0, 1, MPI_INT, MPI_SUM, window);
	MPI_Win_unlock(other, window);
	MPI_Barrier(WORLD);
	MPI_Win_lock_all(0, window);
	MPI_Fetch_and_op(data, result, MPI_INT, other, 0, MPI_SUM, window);
	MPI_Win_flush_local(other, window);
	MPI_Win_flush(other, window);
	MPI_Get_accumulate(NULL, 0, MPI_INT, result, 2, MPI_INT, other, 0, 2, MPI_INT, MPI_NO_OP,
			   window);
	MPI_Rget(data, 3, MPI_INT, other, 4, 3, MPI_INT, window, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_Compare_and_swap(data, data + 1, result + 2, MPI_INT, other, 3, window);
	MPI_Win_unlock_all(window);
	MPI_Barrier(WORLD);
}

static void with_groups(MPI_Win window, int other)
{
	MPI_Group all, partner;

	MPI_Win_get_group(window, &all);
	MPI_Group_incl(all, 1, &other, &partner);
	MPI_Win_post(partner, 0, window);
	MPI_Win_start(partner, 0, window);
	MPI_Put(data, 1, MPI_INT, other, 0, 1, MPI_INT, window);
	MPI_Win_complete(window);
	MPI_Win_wait(window);
}

int main(void)
{
	int other = !start(), *base;
	MPI_Win window;

	MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, WORLD, &base, &window);
	MPI_Win_set_name(window, "w");
	MPI_Win_fence(0, window);
	MPI_Put(data, 2, MPI_INT, other, 0, 2, MPI_INT, window);
	MPI_Put(data, 2, MPI_INT, other, 2, 2, MPI_INT, window);
	MPI_Put(data, 2, MPI_INT, MPI_PROC_NULL, 2, 2, MPI_INT, window);
	MPI_Get(result, 2, MPI_INT, other, 4, 2, MPI_INT, window);
	MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
	with_locks(window, other);
	with_groups(window, other);
	MPI_Win_free(&window);
	return MPI_Finalize();
}
