/* A small MPI + threads + I/O program with a fault for the report to find: rank 1 has three times
 * the rows of rank 0. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	COLUMNS = 2048,
	STEPS = 200
};

struct band {
	double (*rows)[COLUMNS];
	int count;
};

static pthread_barrier_t step_barrier;
static pthread_mutex_t total_lock = PTHREAD_MUTEX_INITIALIZER;
static double total;

static void relax(struct band band)
{
	double sum = 0;

	pthread_barrier_wait(&step_barrier);
	for (double(*row)[COLUMNS] = band.rows; row < band.rows + band.count; row++)
		for (int x = 1; x < COLUMNS - 1; x++)
			sum += (*row)[x] = ((*row)[x - 1] + (*row)[x + 1] + 1) / 2;
	pthread_mutex_lock(&total_lock);
	total += sum;
	pthread_mutex_unlock(&total_lock);
	pthread_barrier_wait(&step_barrier);
}

static void *help(void *band)
{
	for (int step = 0; step < STEPS; step++)
		relax(*(struct band *)band);
	return NULL;
}

static void exchange_edges(struct band grid, int rank, int ranks)
{
	MPI_Sendrecv(grid.rows[grid.count - 1], COLUMNS, MPI_DOUBLE, (rank + 1) % ranks, 0,
		     grid.rows[0], COLUMNS, MPI_DOUBLE, (rank + ranks - 1) % ranks, 0,
		     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static int save(struct band grid, int rank)
{
	char name[32];

	snprintf(name, sizeof name, "heat-%d.dat", rank);

	FILE *file = fopen(name, "w");
	if (!file)
		return 1;
	fwrite(grid.rows, sizeof *grid.rows, grid.count, file);
	return fclose(file) != 0;
}

int main(int argc, char **argv)
{
	int rank, ranks, provided;

	MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);

	struct band grid = { .count = rank == 1 ? 600 : 200 };
	grid.rows = calloc(grid.count, sizeof *grid.rows);

	struct band upper = { grid.rows, grid.count / 2 },
		    lower = { grid.rows + upper.count, upper.count };
	pthread_t helper;
	pthread_barrier_init(&step_barrier, NULL, 2);
	pthread_create(&helper, NULL, help, &lower);
	for (int step = 0; step < STEPS; step++) {
		relax(upper);
		exchange_edges(grid, rank, ranks);
	}
	pthread_join(helper, NULL);

	int failed = save(grid, rank);
	MPI_Finalize();
	return failed;
}
