/* Ranks meet 2,000 times, leave a file each, and then wait to be killed. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int rank, sum;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int round = 0; round < 2000; round++)
		MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	fclose(fopen(rank ? "ready1" : "ready0", "w"));
	return (int)sleep(600);
}
