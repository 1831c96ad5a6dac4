/* A reduction whose operation spends its time in calls that MPI's wrapper mutes. */
#include <mpi.h>
#include <pthread.h>

static void take_locks(void *in, void *out, int *count, MPI_Datatype *type)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	for (int i = 0; i < 500000; i++) {
		pthread_mutex_lock(&lock);
		pthread_mutex_unlock(&lock);
	}
}

int main(int argc, char **argv)
{
	int one = 1, sum;
	MPI_Op operation;

	MPI_Init(&argc, &argv);
	MPI_Op_create(take_locks, 1, &operation);
	for (int i = 0; i < 20; i++)
		MPI_Allreduce(&one, &sum, 1, MPI_INT, operation, MPI_COMM_WORLD);
	MPI_Finalize();
	return 0;
}
