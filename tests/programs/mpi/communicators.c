/* Three ranks: 2 and 0 form one side of an inter-communicator, and 1 the other. */
#include "check.h"

static int data[10], in[10];

static void across(MPI_Comm inter, int rank)
{
	MPI_Comm merged;

	MPI_Bcast(data, 10, MPI_INT, rank == 1 ? 1 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL, inter);
	if (rank != 2)
		MPI_Sendrecv(data, 1, MPI_INT, rank, 8, in, 1, MPI_INT, rank, 8, inter,
			     MPI_STATUS_IGNORE);
	MPI_Intercomm_merge(inter, rank == 1, &merged);
	MPI_Comm_set_name(merged, "merged");
	MPI_Comm_free(&merged);
}

static void among_two(int rank)
{
	MPI_Group all, two;
	MPI_Comm pair, grid;

	MPI_Comm_group(WORLD, &all);
	MPI_Group_incl(all, 2, (int[]){ 1, 0 }, &two);
	if (rank == 2)
		return;
	MPI_Comm_create_group(WORLD, two, 3, &pair);
	MPI_Comm_set_name(pair, "pair");
	MPI_Cart_create(pair, 2, (int[]){ 1, 2 }, (int[]){ 0, 1 }, 0, &grid);
	MPI_Comm_set_name(grid, "grid");
}

int main(void)
{
	int rank = start();
	MPI_Comm side, inter, copy;
	MPI_Request request;

	MPI_Comm_split(WORLD, rank % 2, -rank, &side);
	MPI_Comm_set_name(side, rank % 2 ? "odd" : "even");
	MPI_Intercomm_create(side, 0, WORLD, rank % 2 ? 2 : 1, 5, &inter);
	MPI_Comm_set_name(inter, "inter");
	across(inter, rank);
	MPI_Comm_idup(WORLD, &copy, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_Comm_set_name(copy, "copy");
	MPI_Barrier(copy);
	among_two(rank);
	return MPI_Finalize();
}
