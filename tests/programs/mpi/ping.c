/* ping [crash|pause|poll]: rank 0 sends rank 1 three ints, one at a time, and more as asked. */
#include "check.h"

#include <signal.h>

static void ping(int rank)
{
	int value = 0;

	if (rank == 0)
		MPI_Send(&value, 1, MPI_INT, 1, 0, WORLD);
	else if (rank == 1)
		MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

/* Each rank polls in vain 300,000 times, and then with success once. */
static void poll(int rank)
{
	int value, done;
	MPI_Request request;

	MPI_Irecv(&value, 1, MPI_INT, rank, 1, WORLD, &request);
	for (int i = 0; i <= 300000; i++) {
		if (i == 300000)
			MPI_Send(&rank, 1, MPI_INT, rank, 1, WORLD);
		MPI_Test(&request, &done, MPI_STATUS_IGNORE);
	}
	CHECK(done);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	int rank = start();

	for (int i = 0; i < 3; i++)
		ping(rank);
	MPI_Barrier(WORLD);
	if (strcmp(mode, "crash") == 0) {
		if (rank == 1)
			*(volatile int *)8 = 0; /* A handler may swallow a raised signal. */
		MPI_Barrier(WORLD);
	} else if (strcmp(mode, "pause") == 0) {
		MPI_Comm copy;

		MPI_Pcontrol(0);
		ping(rank);
		MPI_Comm_dup(WORLD, &copy);
		MPI_Pcontrol(1);
		MPI_Barrier(copy);
	} else if (strcmp(mode, "poll") == 0) {
		poll(rank);
	}
	return MPI_Finalize();
}
