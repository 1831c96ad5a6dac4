/* Three ranks that never finish. Each leaves a file once it is about to get stuck. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static int rank, value;

static __attribute__((noipa)) void wrong_tag(void)
{
	if (rank == 0)
		MPI_Send(&value, 1, MPI_INT, 1, 7, MPI_COMM_WORLD);
	if (rank == 1)
		MPI_Recv(&value, 1, MPI_INT, 0, 8, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Barrier(MPI_COMM_WORLD);
}

static __attribute__((noipa)) void skipped_collective(void)
{
	if (rank != 2)
		MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

static __attribute__((noipa)) void ring(void)
{
	MPI_Ssend(&value, 1, MPI_INT, (rank + 1) % 3, 5, MPI_COMM_WORLD);
	MPI_Recv(&value, 1, MPI_INT, (rank + 2) % 3, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
	char name[32];

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	snprintf(name, sizeof name, "ready%d", rank);
	fclose(fopen(name, "w"));
	if (!strcmp(argv[1], "wrong_tag"))
		wrong_tag();
	else if (!strcmp(argv[1], "skipped_collective"))
		skipped_collective();
	else
		ring();
	return MPI_Finalize();
}
