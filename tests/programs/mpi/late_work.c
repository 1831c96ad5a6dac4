/* Both ranks do common_work(), but rank 0 then waits while rank 1 does extra_work(). */
#include <mpi.h>
#include <time.h>

static volatile long sink;

#define BURNER(name, step)                                           \
	static __attribute__((noinline)) void name(long ms)          \
	{                                                            \
		for (long end = clock() + ms * 1000; clock() < end;) \
			for (int i = 0; i < 100000; i++)             \
				sink += step;                        \
	}

BURNER(common_work, 1)
BURNER(extra_work, 2)

static __attribute__((noinline)) void step(int rank)
{
	common_work(10);
	if (rank == 1)
		extra_work(100);
	MPI_Barrier(MPI_COMM_WORLD);
	sink++;
}

int main(int argc, char **argv)
{
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int i = 0; i < 3; i++)
		step(rank);
	MPI_Finalize();
	return 0;
}
