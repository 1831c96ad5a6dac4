/* Runs collectives with MPI_IN_PLACE, passing null datatypes and null arrays for
 * every argument that the standard says is ignored.
 * build:
 * ranks: 3
 * status: 0
 * calls: MPI_Allreduce 3
 * calls: MPI_Allgather 3
 * calls: MPI_Gatherv 3
 * calls: MPI_Scatter 3
 * calls: MPI_Alltoallv 3
 * messages: 0 0
 */
#include <err.h>
#include <mpi.h>
#include <stdio.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

int main(int argc, char **argv)
{
	const int ones[3] = { 1, 1, 1 }, offsets[3] = { 0, 1, 2 };
	const MPI_Datatype none = MPI_DATATYPE_NULL;
	const MPI_Comm world = MPI_COMM_WORLD;
	int rank, value, all[3] = { 0 };
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(world, &rank);
	value = all[rank] = rank + 1;
	MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, world);
	MPI_Allgather(MPI_IN_PLACE, 0, none, all, 1, MPI_INT, world);
	CHECK(value == 6 && all[0] == 1 && all[1] == 2 && all[2] == 3);
	if (rank == 0) {
		MPI_Gatherv(MPI_IN_PLACE, 0, none, all, ones, offsets, MPI_INT, 0, world);
		MPI_Scatter(all, 1, MPI_INT, MPI_IN_PLACE, 0, none, 0, world);
	} else {
		MPI_Gatherv(&rank, 1, MPI_INT, NULL, NULL, NULL, none, 0, world);
		MPI_Scatter(NULL, 0, none, &value, 1, MPI_INT, 0, world);
		CHECK(value == rank);
	}
	for (int i = 0; i < 3; i++)
		all[i] = 10 * rank + i;
	MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, none, all, ones, offsets, MPI_INT, world);
	for (int i = 0; i < 3; i++)
		CHECK(all[i] == 10 * i + rank);
	if (rank == 0)
		puts("5 collectives");
	return MPI_Finalize();
}
