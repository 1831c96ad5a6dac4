/* Rank 1 of 3 is late, and the others wait for it in every way that MPI has. */
#include "scenario.h"

#include <mpi.h>
#include <unistd.h>

enum {
	RANKS = 3,
	LATE = 1
};

#define WORLD MPI_COMM_WORLD
#define EACH_STEP for (int step = 0; step < STEPS; step++)

static int rank, next, previous, in[RANKS], out[RANKS];
static const int ones[RANKS] = { 1, 1, 1 }, places[RANKS] = { 0, 1, 2 };
static MPI_Request requests[2];

static void work(void)
{
	culprit(rank == LATE ? culprit_ms : SHORT_MS);
}

static void healthy(void)
{
	EACH_STEP
	{
		innocent(LONG_MS);
		MPI_Allreduce(in, out, 1, MPI_INT, MPI_SUM, WORLD);
	}
}

static void scan(void)
{
	EACH_STEP
	{
		work();
		MPI_Scan(in, out, 1, MPI_INT, MPI_SUM, WORLD);
	}
}

static void vector(void)
{
	EACH_STEP
	{
		work();
		MPI_Allgatherv(in, 1, MPI_INT, out, ones, places, MPI_INT, WORLD);
	}
}

static void broadcast(void)
{
	EACH_STEP
	{
		work();
		MPI_Ibcast(in, 1, MPI_INT, LATE, WORLD, requests);
		MPI_Waitall(1, requests, MPI_STATUSES_IGNORE);
	}
}

static void neighbours(void)
{
	MPI_Comm ring;

	MPI_Cart_create(WORLD, 1, (int[]){ RANKS }, ones, 0, &ring);
	EACH_STEP
	{
		work();
		MPI_Neighbor_alltoall(in, 1, MPI_INT, out, 1, MPI_INT, ring);
	}
}

static void synchronous(void)
{
	EACH_STEP
	{
		work();
		if (rank != LATE)
			MPI_Ssend(in, 1, MPI_INT, LATE, 0, WORLD);
		for (int i = 1; rank == LATE && i < RANKS; i++)
			MPI_Recv(out, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
	}
}

static void probing(void)
{
	EACH_STEP
	{
		work();
		MPI_Send(in, 1, MPI_INT, next, 0, WORLD);
		for (int found = 0; !found;)
			MPI_Iprobe(previous, 0, WORLD, &found, MPI_STATUS_IGNORE);
		MPI_Recv(out, 1, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
	}
}

static void napping(void)
{
	EACH_STEP
	{
		work();
		MPI_Ibarrier(WORLD, requests);
		for (int done = 0; MPI_Testall(1, requests, &done, MPI_STATUSES_IGNORE), !done;)
			usleep(200);
	}
}

static void epochs(void)
{
	MPI_Group world, origin, target;
	MPI_Win window;
	int *base;

	MPI_Win_allocate(sizeof out, sizeof *out, MPI_INFO_NULL, WORLD, &base, &window);
	MPI_Comm_group(WORLD, &world);
	MPI_Group_incl(world, 1, &previous, &origin);
	MPI_Group_incl(world, 1, &next, &target);
	EACH_STEP
	{
		MPI_Win_post(origin, 0, window);
		work();
		MPI_Win_start(target, 0, window);
		MPI_Put(in, 1, MPI_INT, next, 0, 1, MPI_INT, window);
		MPI_Win_complete(window);
		MPI_Win_wait(window);
	}
	MPI_Win_free(&window);
}

static void files(void)
{
	MPI_File file;

	MPI_File_open(WORLD, "out", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE,
		      MPI_INFO_NULL, &file);
	EACH_STEP
	{
		work();
		MPI_File_write_at_all(file, rank * (MPI_Offset)sizeof *in, in, 1, MPI_INT,
				      MPI_STATUS_IGNORE);
	}
	MPI_File_close(&file);
}

static void startup(void)
{
	if (rank == LATE)
		culprit(STEPS * culprit_ms);
	MPI_Bcast(in, 1, MPI_INT, LATE, WORLD);
	EACH_STEP
	{
		innocent(SHORT_MS);
		MPI_Allreduce(in, out, 1, MPI_INT, MPI_SUM, WORLD);
	}
}

static void stall(void)
{
	EACH_STEP
	{
		innocent(SHORT_MS);
		if (rank == LATE && step == STEPS / 2)
			culprit(STEPS * culprit_ms);
		MPI_Allreduce(in, out, 1, MPI_INT, MPI_SUM, WORLD);
	}
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "healthy", healthy },
		{ "scan", scan },
		{ "vector", vector },
		{ "broadcast", broadcast },
		{ "neighbours", neighbours },
		{ "synchronous", synchronous },
		{ "probing", probing },
		{ "napping", napping },
		{ "epochs", epochs },
		{ "files", files },
		{ "startup", startup },
		{ "stall", stall },
		{ 0 },
	};

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(WORLD, &rank);
	next = (rank + 1) % RANKS;
	previous = (rank + RANKS - 1) % RANKS;
	return play(argc, argv, scenarios) || MPI_Finalize();
}
