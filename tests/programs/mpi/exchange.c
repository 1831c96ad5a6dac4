/* exchange [die]: each rank sends the next 100 messages. The last rank may then kill itself. */
#include <mpi.h>
#include <signal.h>

int main(int argc, char **argv)
{
	int rank, size, received;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	for (int round = 0; round < 100; round++)
		MPI_Sendrecv(&round, 1, MPI_INT, (rank + 1) % size, 0, &received, 1, MPI_INT,
			     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Barrier(MPI_COMM_WORLD);
	if (argc > 1 && rank == size - 1)
		(void)raise(SIGKILL);
	return MPI_Finalize();
}
