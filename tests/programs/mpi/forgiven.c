/* One rank makes erroneous calls whose handler turns the error into success, and fills several
 * chunks with calls of its own meanwhile. It prints the results, and sends one valid message. */
#include "check.h"

#include <unistd.h>

static void forgive(MPI_Comm *comm, int *code, ...)
{
	for (int i = 0; i < 1000; i++)
		CHECK(access("/", F_OK) == 0);
	*code = MPI_SUCCESS;
}

static void show(int code)
{
	printf("%d\n", code == MPI_SUCCESS);
}

int main(void)
{
	MPI_Request requests[3];
	MPI_Errhandler handler;
	int out = 0, in;

	start();
	MPI_Comm_create_errhandler(forgive, &handler);
	MPI_Comm_set_errhandler(WORLD, handler);
	MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
	show(MPI_Send(&out, 1, MPI_INT, 0, -7, WORLD));
	show(MPI_Isend(&out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD, &requests[0]));
	show(MPI_Irecv(&in, -1, MPI_INT, 0, 0, WORLD, &requests[0]));
	show(MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_OP_NULL, WORLD));
	show(MPI_Barrier(MPI_COMM_NULL));

	MPI_Recv_init(&in, 1, MPI_INT, 0, 0, WORLD, &requests[0]);
	MPI_Send_init(&out, 1, MPI_INT, 0, 0, WORLD, &requests[1]);
	requests[2] = MPI_REQUEST_NULL;
	show(MPI_Startall(3, requests));
	MPI_Startall(2, requests);
	MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
	return MPI_Finalize();
}
