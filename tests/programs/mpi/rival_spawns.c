/* Each rank spawns one child at the same time, and sends it an int with its own rank as the tag. */
#include "check.h"

int main(int argc, char **argv)
{
	int rank = start(), data = 0;
	MPI_Comm inter;

	MPI_Comm_get_parent(&inter);
	if (inter != MPI_COMM_NULL) {
		MPI_Recv(&data, 1, MPI_INT, 0, MPI_ANY_TAG, inter, MPI_STATUS_IGNORE);
	} else {
		MPI_Barrier(WORLD);
		MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter,
			       MPI_ERRCODES_IGNORE);
		MPI_Send(&data, 1, MPI_INT, 0, rank, inter);
	}
	MPI_Comm_disconnect(&inter);
	return MPI_Finalize();
}
