/* Three ranks, with rank 1 as the root. A block has 10 ints, or 1, 2 and 3 where they vary. */
#include "check.h"

static int out[100], in[100];
static const int counts[] = { 1, 2, 3 }, offsets[] = { 0, 10, 20 }, bytes[] = { 0, 40, 80 };

static void rooted(int rank)
{
	MPI_Bcast(out, 10, MPI_INT, 1, WORLD);
	MPI_Reduce(out, in, 10, MPI_INT, MPI_SUM, 1, WORLD);
	MPI_Reduce(rank == 1 ? MPI_IN_PLACE : out, in, 10, MPI_INT, MPI_SUM, 1, WORLD);
	MPI_Gather(out, 10, MPI_INT, in, 10, MPI_INT, 1, WORLD);
	MPI_Gatherv(out, counts[rank], MPI_INT, in, counts, offsets, MPI_INT, 1, WORLD);
	MPI_Scatter(out, 10, MPI_INT, in, 10, MPI_INT, 1, WORLD);
	if (rank == 1)
		MPI_Scatterv(out, counts, offsets, MPI_INT, MPI_IN_PLACE, 7, MPI_DATATYPE_NULL, 1,
			     WORLD);
	else
		MPI_Scatterv(NULL, NULL, NULL, MPI_DATATYPE_NULL, in, counts[rank], MPI_INT, 1,
			     WORLD);
}

static void among_all(int rank)
{
	const int own[] = { counts[rank], counts[rank], counts[rank] };
	const MPI_Datatype types[] = { MPI_INT, MPI_INT, MPI_INT };

	MPI_Barrier(WORLD);
	MPI_Allreduce(out, in, 10, MPI_INT, MPI_SUM, WORLD);
	MPI_Allreduce(MPI_IN_PLACE, in, 10, MPI_INT, MPI_SUM, WORLD);
	MPI_Allgather(out, 10, MPI_INT, in, 10, MPI_INT, WORLD);
	MPI_Allgatherv(MPI_IN_PLACE, 7, MPI_DATATYPE_NULL, in, counts, offsets, MPI_INT, WORLD);
	MPI_Alltoall(out, 10, MPI_INT, in, 10, MPI_INT, WORLD);
	MPI_Alltoallv(out, counts, offsets, MPI_INT, in, own, offsets, MPI_INT, WORLD);
	MPI_Alltoallw(out, counts, bytes, types, in, own, bytes, types, WORLD);
	MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
	MPI_Reduce_scatter_block(out, in, 10, MPI_INT, MPI_SUM, WORLD);
	MPI_Scan(out, in, 10, MPI_INT, MPI_SUM, WORLD);
	MPI_Exscan(out, in, 10, MPI_INT, MPI_SUM, WORLD);
}

static void among_neighbours(int rank)
{
	const int next = (rank + 1) % 3, previous = (rank + 2) % 3, weight = 1;
	MPI_Comm line, ring;
	MPI_Request request;

	MPI_Cart_create(WORLD, 1, (int[]){ 3 }, (int[]){ 0 }, 0, &line);
	MPI_Comm_set_name(line, "line");
	MPI_Neighbor_allgather(out, 10, MPI_INT, in, 10, MPI_INT, line);
	MPI_Dist_graph_create_adjacent(WORLD, 1, &previous, &weight, 1, &next, &weight,
				       MPI_INFO_NULL, 0, &ring);
	MPI_Comm_set_name(ring, "ring");
	MPI_Ineighbor_alltoallv(out, &counts[rank], offsets, MPI_INT, in, &counts[previous],
				offsets, MPI_INT, ring, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(void)
{
	int rank = start();
	MPI_Request request;

	rooted(rank);
	among_all(rank);
	MPI_Ibcast(out, 10, MPI_INT, 1, WORLD, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	among_neighbours(rank);
	return MPI_Finalize();
}
