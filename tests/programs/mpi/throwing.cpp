// An error handler throws through MPI and its wrapper. The message that follows must be traced.
#include <mpi.h>

static void raise_error(MPI_Comm *, int *code, ...)
{
	throw *code;
}

int main()
{
	MPI_Errhandler handler;
	int out = 0, in;

	MPI_Init(nullptr, nullptr);
	MPI_Comm_create_errhandler(raise_error, &handler);
	MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
	try {
		MPI_Send(&out, 1, MPI_INT, 5, 0, MPI_COMM_WORLD);
		return 1;
	} catch (int) {
		MPI_Barrier(MPI_COMM_WORLD);
	}
	MPI_Sendrecv(&out, 1, MPI_INT, 0, 0, &in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD,
		     MPI_STATUS_IGNORE);
	return MPI_Finalize();
}
