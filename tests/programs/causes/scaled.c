/* scaled FAULT: twenty steps of work that MPI ranks, or the threads of $THREADS, share. FAULT is
 * serial, repeated, weak or none. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
	STEPS = 20,
	MOST_THREADS = 16
};

static volatile long sink;
static int parts;

static double cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

#define WORK(name, step)                                               \
	static __attribute__((noinline)) void name(double ms)          \
	{                                                              \
		for (double end = cpu_ms() + ms; cpu_ms() < end;)      \
			for (volatile int i = 0; i < 20000; i += step) \
				;                                      \
		sink++;                                                \
	}

WORK(relax, 1)
WORK(assemble, 2)

static void *work(void *unused)
{
	relax(40.0 / parts);
	return NULL;
}

static void run_threads(void)
{
	pthread_t threads[MOST_THREADS];

	for (int step = 0; step < STEPS; step++) {
		assemble(20);
		for (int i = 0; i < parts; i++)
			pthread_create(&threads[i], NULL, work, NULL);
		for (int i = 0; i < parts; i++)
			pthread_join(threads[i], NULL);
	}
}

int main(int argc, char **argv)
{
	const char *fault = argc > 1 ? argv[1] : "none", *threads = getenv("THREADS");
	int rank;

	if (threads) {
		parts = (int)strtol(threads, NULL, 10);
		run_threads();
		return 0;
	}
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &parts);
	for (int step = 0; step < STEPS; step++) {
		if (!strcmp(fault, "repeated") || (!strcmp(fault, "serial") && !rank))
			assemble(20);
		MPI_Barrier(MPI_COMM_WORLD);
		relax(strcmp(fault, "weak") ? 40.0 / parts : 20);
		MPI_Barrier(MPI_COMM_WORLD);
	}
	return MPI_Finalize();
}
