/* After ten messages rank 1 calls MPI_Abort while rank 0 waits in a receive, so
 * neither rank reaches MPI_Finalize. It prints nothing.
 * build:
 * ranks: 2
 * status: 7
 * calls: MPI_Send 10
 * calls: MPI_Recv >=10
 * calls: MPI_Abort 1
 * messages: 10 40
 */
#include <err.h>
#include <mpi.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

int main(int argc, char **argv)
{
	int rank, value;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int i = 0; i < 10; i++) {
		if (rank == 0) {
			MPI_Send(&i, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
		} else {
			MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
			CHECK(value == i);
		}
	}
	MPI_Barrier(MPI_COMM_WORLD);
	if (rank == 1) {
		usleep(50000);
		MPI_Abort(MPI_COMM_WORLD, 7);
	}
	MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	return 1;
}
