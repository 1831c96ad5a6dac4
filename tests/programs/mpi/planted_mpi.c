/* Two ranks, of which rank 1 is late for the call that the argument names. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

enum {
	ROUNDS = 3,
	DELAY_MICROSECONDS = 150000
};

static int value, result;

static void late_sender(int rank)
{
	if (rank == 0)
		MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	else
		MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
}

static void late_receiver(int rank)
{
	if (rank == 0)
		MPI_Ssend(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
	else
		MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void wait_at_barrier(int rank)
{
	MPI_Barrier(MPI_COMM_WORLD);
}

static void wait_at_nxn(int rank)
{
	MPI_Allreduce(&value, &result, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void late_broadcast(int rank)
{
	MPI_Bcast(&value, 1, MPI_INT, 1, MPI_COMM_WORLD);
}

static void early_reduce(int rank)
{
	MPI_Reduce(&value, &result, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
}

static void uneven_work(int rank)
{
	if (rank == 1)
		usleep(DELAY_MICROSECONDS);
}

int main(int argc, char **argv)
{
#define FAULT(name)         \
	{                   \
#name, name \
	}
	static const struct {
		const char *name;
		void (*meet)(int rank);
	} faults[] = { FAULT(late_sender), FAULT(late_receiver),  FAULT(wait_at_barrier),
		       FAULT(wait_at_nxn), FAULT(late_broadcast), FAULT(early_reduce) };
	size_t fault = 0;
	int rank;

	while (strcmp(faults[fault].name, argv[1]) != 0)
		fault++;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int round = 0; round < ROUNDS; round++) {
		uneven_work(rank);
		faults[fault].meet(rank);
	}
	return MPI_Finalize();
}
