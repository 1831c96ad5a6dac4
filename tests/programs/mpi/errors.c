/* One rank makes erroneous calls, and prints each error. Only its own communicator returns errors:
 * one that a tracer raised elsewhere would be fatal. It sends one valid message. With an argument,
 * it adds errors that an MPI may report as success. */
#include "check.h"

static int handled;

static void count_error(MPI_Comm *comm, int *code, ...)
{
	handled++;
}

/* MPICH lets a handler turn an error into success. */
static void forgive(MPI_Comm *comm, int *code, ...)
{
	*code = MPI_SUCCESS;
}

static void show(int line, int code)
{
	int class;

	MPI_Error_class(code, &class);
	printf("line %d: class %d, %d handled\n", line, class, handled);
}

#define SHOW(call) show(__LINE__, call)

static void without_communicator(void)
{
	MPI_Request requests[1] = { MPI_REQUEST_NULL };
	MPI_Comm none = MPI_COMM_NULL;
	int data = 0;

	MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
	MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
	SHOW(MPI_Send(&data, 1, MPI_INT, 0, 0, MPI_COMM_NULL));
	SHOW(MPI_Barrier(MPI_COMM_NULL));
	SHOW(MPI_Comm_free(&none));
	SHOW(MPI_Wait(NULL, MPI_STATUS_IGNORE));
	SHOW(MPI_Waitall(-1, requests, MPI_STATUSES_IGNORE));
	SHOW(MPI_Waitall(1, NULL, MPI_STATUSES_IGNORE));
	SHOW(MPI_Testany(1, requests, NULL, &data, MPI_STATUS_IGNORE));
	SHOW(MPI_Startall(1, requests));
	SHOW(MPI_Request_free(requests));
	SHOW(MPI_Win_fence(0, MPI_WIN_NULL));
	SHOW(MPI_File_write(MPI_FILE_NULL, &data, 1, MPI_INT, MPI_STATUS_IGNORE));
}

static void truncated(MPI_Comm comm)
{
	int out[2] = { 0 }, in;
	MPI_Request requests[2];

	MPI_Irecv(&in, 1, MPI_INT, 0, 1, comm, &requests[0]);
	MPI_Isend(out, 2, MPI_INT, 0, 1, comm, &requests[1]);
	SHOW(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
}

int main(int argc, char **argv)
{
	int data[4] = { 0 };
	MPI_Errhandler handler;
	MPI_Datatype uncommitted;
	MPI_Request request;
	MPI_Comm comm;

	start();
	MPI_Comm_dup(WORLD, &comm);
	MPI_Comm_create_errhandler(count_error, &handler);
	MPI_Comm_set_errhandler(comm, handler);
	MPI_Type_contiguous(2, MPI_INT, &uncommitted);
	SHOW(MPI_Send(data, 1, MPI_DATATYPE_NULL, 0, 0, comm));
	SHOW(MPI_Send(data, 1, uncommitted, 0, 0, comm));
	SHOW(MPI_Send(data, -1, MPI_INT, 0, 0, comm));
	SHOW(MPI_Send(data, 1, MPI_INT, 5, 0, comm));
	SHOW(MPI_Isend(data, 1, MPI_INT, 0, -7, comm, &request));
	SHOW(MPI_Recv(data, 1, MPI_INT, 5, 0, comm, MPI_STATUS_IGNORE));
	SHOW(MPI_Bcast(data, 1, MPI_INT, 5, comm));
	SHOW(MPI_Allreduce(data, data + 1, 1, MPI_INT, MPI_OP_NULL, comm));
	SHOW(MPI_Ialltoall(data, 1, MPI_DATATYPE_NULL, data + 1, 1, MPI_INT, comm, &request));
	if (argc > 1) {
		MPI_Errhandler forgiving;

		MPI_Comm_create_errhandler(forgive, &forgiving);
		MPI_Comm_set_errhandler(comm, forgiving);
		SHOW(MPI_Send(data, 1, MPI_DATATYPE_NULL, 0, 0, comm));
		MPI_Comm_set_errhandler(comm, handler);
	}
	without_communicator();
	SHOW(MPI_Sendrecv(data, 1, MPI_INT, 0, 0, data + 1, 1, MPI_INT, 0, 0, comm,
			  MPI_STATUS_IGNORE));
	if (argc > 1)
		truncated(comm);
	return MPI_Finalize();
}
