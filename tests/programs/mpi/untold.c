/* Rank 0 receives in ways that leave MPI's status incomplete or unseen, and rank 1 sends. Each
 * message of a tag has another size, and no buffer has the size of its message. */
#include "check.h"

static int out[100], in[4][100];

static void send_ints(int count, int tag)
{
	MPI_Send(out, count, MPI_INT, 0, tag, WORLD);
}

static void truncated(int rank)
{
	MPI_Request request;

	if (rank) {
		for (int count = 2; count <= 4; count++)
			send_ints(count, 1);
		return;
	}
	CHECK(MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, MPI_STATUS_IGNORE));
	MPI_Irecv(in, 1, MPI_INT, 1, 1, WORLD, &request);
	CHECK(MPI_Wait(&request, MPI_STATUS_IGNORE));
	MPI_Irecv(in, 1, MPI_INT, 1, 1, WORLD, &request);
	CHECK(MPI_Waitall(1, &request, MPI_STATUSES_IGNORE));
}

static void receive_and_free(void *buffer, int source, int tag, int cancel)
{
	MPI_Request request;

	MPI_Irecv(buffer, 100, MPI_INT, source, tag, WORLD, &request);
	if (cancel)
		MPI_Cancel(&request);
	MPI_Request_free(&request);
}

/* Nothing is sent for the last two. */
static void freed(int rank)
{
	if (!rank) {
		receive_and_free(in[1], 1, 2, 0);
		receive_and_free(in[2], MPI_ANY_SOURCE, 3, 0);
		receive_and_free(in[3], 1, 2, 1);
		receive_and_free(in[3], 1, 4, 0);
	}
	MPI_Barrier(WORLD);
	if (rank) {
		send_ints(5, 2);
		send_ints(6, 3);
		send_ints(7, 2);
	} else {
		MPI_Recv(in, 100, MPI_INT, 1, 2, WORLD, MPI_STATUS_IGNORE);
	}
}

#if MPI_VERSION >= 4
static void exchange(int source, int tag)
{
	MPI_Request request;

	MPI_Isendrecv(out, 1, MPI_INT, MPI_PROC_NULL, 0, in, 100, MPI_INT, source, tag, WORLD,
		      &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* The sends may not tell which wildcard took which message. */
static void exchanged(int rank, int ambiguous)
{
	if (rank) {
		send_ints(8, 5);
		send_ints(9, 5);
		if (ambiguous)
			send_ints(10, 6);
		return;
	}
	exchange(1, 5);
	exchange(MPI_ANY_SOURCE, ambiguous ? MPI_ANY_TAG : 5);
	if (ambiguous)
		exchange(MPI_ANY_SOURCE, MPI_ANY_TAG);
}
#endif

int main(int argc, char **argv)
{
	int rank = start();

	MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
	if (!strcmp(argv[1], "truncated"))
		truncated(rank);
	else if (!strcmp(argv[1], "freed"))
		freed(rank);
#if MPI_VERSION >= 4
	else
		exchanged(rank, !strcmp(argv[1], "ambiguous"));
#endif
	return MPI_Finalize();
}
