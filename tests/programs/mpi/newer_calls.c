/* Each of two ranks sends the other two messages, by a call of MPI 4 and by an older one. */
#include <mpi.h>

int main(int argc, char **argv)
{
	int rank, out[3] = { 1, 2, 3 }, in[3], sum;
	MPI_Request request;
	MPI_Group everyone;
	MPI_Comm comm;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_group(MPI_COMM_WORLD, &everyone);
	MPI_Comm_create_from_group(everyone, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
	MPI_Sendrecv(out, 2, MPI_INT, !rank, 1, in, 3, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm,
		     MPI_STATUS_IGNORE);
	MPI_Isendrecv(out, 3, MPI_INT, !rank, 2, in, 3, MPI_INT, !rank, 2, comm, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_Allreduce_init(out, &sum, 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &request);
	MPI_Start(&request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_Request_free(&request);
	MPI_Comm_free(&comm);
	return MPI_Finalize() || sum != 2 || in[2] != 3;
}
