/* Two ranks. Rank 0 uses every way to start and to complete a request, with rank 1 as its partner.
 */
#include "check.h"

static int data[100];

static void persistent(int rank)
{
	MPI_Request requests[2];

	MPI_Recv_init(data, 50, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
	MPI_Send_init(data + 50, 3, MPI_INT, !rank, 4, WORLD, &requests[1]);
	for (int round = 0; round < 2; round++) {
		MPI_Startall(2, requests);
		MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
	}
	MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
	MPI_Request_free(&requests[0]);
	MPI_Request_free(&requests[1]);
}

static void unusual_ends(void)
{
	MPI_Request request, pair[2];
	int done = 0, count, indices[2];

	MPI_Irecv(data, 1, MPI_INT, 1, 99, WORLD, &request);
	MPI_Cancel(&request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);

	MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &pair[0]);
	MPI_Irecv(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &pair[1]);
	MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);

	MPI_Isend(data + 50, 1, MPI_INT, 1, 5, WORLD, &request);
	MPI_Request_free(&request);

	MPI_Irecv(data, 50, MPI_INT, 1, 6, WORLD, &request);
	while (!done)
		MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
	MPI_Wait(&request, MPI_STATUS_IGNORE);

	MPI_Irecv(data, 50, MPI_INT, 1, 7, WORLD, &pair[1]);
	MPI_Waitsome(2, pair, &count, indices, MPI_STATUSES_IGNORE);
	CHECK(count == 1 && indices[0] == 1);

	MPI_Irecv(data, 50, MPI_INT, 1, 8, WORLD, &pair[1]);
	do
		MPI_Testany(2, pair, indices, &done, MPI_STATUS_IGNORE);
	while (!done);
}

static void matched_probes(void)
{
	MPI_Message message;
	MPI_Request request;
	int found = 0;

	MPI_Mprobe(MPI_ANY_SOURCE, 9, WORLD, &message, MPI_STATUS_IGNORE);
	MPI_Mrecv(data, 50, MPI_INT, &message, MPI_STATUS_IGNORE);
	while (!found)
		MPI_Improbe(1, MPI_ANY_TAG, WORLD, &found, &message, MPI_STATUS_IGNORE);
	MPI_Imrecv(data, 50, MPI_INT, &message, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
	MPI_Mrecv(data, 50, MPI_INT, &message, MPI_STATUS_IGNORE);
}

/* Small sends are complete at once, and both MPIs then give them all the same handle. */
static void same_handles(void)
{
	MPI_Request first, second;

	MPI_Isend(data, 1, MPI_INT, 1, 11, WORLD, &first);
	MPI_Isend(data, 1, MPI_INT, 1, 12, WORLD, &second);
	MPI_Wait(&first, MPI_STATUS_IGNORE);
	MPI_Wait(&second, MPI_STATUS_IGNORE);
}

int main(void)
{
	int rank = start();

	persistent(rank);
	if (rank == 0) {
		unusual_ends();
		matched_probes();
		same_handles();
	} else {
		MPI_Recv(data, 1, MPI_INT, 0, 5, WORLD, MPI_STATUS_IGNORE);
		for (int tag = 6; tag <= 10; tag++)
			MPI_Send(data, tag, MPI_INT, 0, tag, WORLD);
		for (int tag = 11; tag <= 12; tag++)
			MPI_Recv(data, 1, MPI_INT, 0, tag, WORLD, MPI_STATUS_IGNORE);
	}
	MPI_Sendrecv_replace(data, 2, MPI_INT, !rank, 13, MPI_ANY_SOURCE, 13, WORLD,
			     MPI_STATUS_IGNORE);
	return MPI_Finalize();
}
