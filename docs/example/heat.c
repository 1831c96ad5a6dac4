/* A small MPI program with a fault for the report to find: in every step, rank 0 works out the
 * sources of heat afresh while the others wait for them. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum {
	ROWS = 1000,
	COLUMNS = 2048,
	SOURCES = 500,
	STEPS = 100
};

static double grid[ROWS][COLUMNS], boundary[COLUMNS];

static void compute_boundary(void)
{
	for (int x = 0; x < COLUMNS; x++) {
		boundary[x] = 0;
		for (int source = 0; source < SOURCES; source++)
			boundary[x] += exp(-fabs(x - 4.0 * source) / COLUMNS);
	}
}

static void relax(void)
{
	for (int y = 1; y < ROWS - 1; y++)
		for (int x = 1; x < COLUMNS - 1; x++)
			grid[y][x] = (grid[y - 1][x] + grid[y + 1][x] + boundary[x]) / 3;
}

static int save(int rank)
{
	char name[32];

	snprintf(name, sizeof name, "heat-%d.dat", rank);

	FILE *file = fopen(name, "w");
	if (!file)
		return 1;
	fwrite(grid[ROWS / 2], sizeof *grid, 1, file);
	return fclose(file) != 0;
}

int main(int argc, char **argv)
{
	int rank, ranks;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	for (int step = 0; step < STEPS; step++) {
		if (rank == 0)
			compute_boundary();
		MPI_Bcast(boundary, COLUMNS, MPI_DOUBLE, 0, MPI_COMM_WORLD);
		relax();
		MPI_Sendrecv(grid[ROWS - 2], COLUMNS, MPI_DOUBLE, (rank + 1) % ranks, 0, grid[0],
			     COLUMNS, MPI_DOUBLE, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD,
			     MPI_STATUS_IGNORE);
	}

	int failed = save(rank);
	MPI_Finalize();
	return failed;
}
