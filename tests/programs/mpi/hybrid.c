#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	int provided, threads = 0;

	MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
#pragma omp parallel num_threads(2)
	{
#pragma omp critical
		threads++;
#pragma omp barrier
#pragma omp master
		MPI_Allreduce(MPI_IN_PLACE, &threads, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	}
	printf("%d\n", threads);
	return MPI_Finalize();
}
