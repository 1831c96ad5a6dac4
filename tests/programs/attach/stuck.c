/* Ranks 0 and 1 wait in different calls, until rank 2 can open the pipe `go`. */
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

static __attribute__((noinline)) void fetch(void)
{
	int value;

	MPI_Recv(&value, 1, MPI_INT, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Barrier(MPI_COMM_WORLD);
	if (rank == 0)
		fetch();
	if (rank == 2) {
		close(creat("ready", 0666));
		close(open("go", O_RDONLY));
		MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
	}
	MPI_Barrier(MPI_COMM_WORLD);
	return MPI_Finalize();
}
