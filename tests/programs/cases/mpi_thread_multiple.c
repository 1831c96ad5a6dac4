/* Three threads in each of two ranks exchange non-blocking messages at the same
 * time, so request handles are created and recycled concurrently.
 * build: -pthread
 * ranks: 2
 * status: 0
 * calls: MPI_Isend 1200
 * calls: MPI_Irecv 1200
 * calls: MPI_Waitall 60
 * messages: 1200 4800
 */
#include <err.h>
#include <mpi.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

enum {
	BATCH = 20
};
static int rank;

static void *exchange(void *arg)
{
	int tag = (int)(intptr_t)arg, out[BATCH], in[BATCH];
	MPI_Request requests[2 * BATCH];
	MPI_Status statuses[2 * BATCH];
	for (int round = 0; round < 10; round++) {
		for (int i = 0; i < BATCH; i++) {
			out[i] = 1000 * tag + BATCH * round + i;
			MPI_Irecv(&in[i], 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD,
				  &requests[2 * i]);
			MPI_Isend(&out[i], 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD,
				  &requests[2 * i + 1]);
		}
		MPI_Waitall(2 * BATCH, requests, statuses);
		for (int i = 0; i < BATCH; i++)
			CHECK(in[i] == out[i]);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	int provided;
	pthread_t t[3];
	MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
	CHECK(provided == MPI_THREAD_MULTIPLE);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (intptr_t i = 0; i < 3; i++)
		CHECK(pthread_create(&t[i], NULL, exchange, (void *)i) == 0);
	for (int i = 0; i < 3; i++)
		CHECK(pthread_join(t[i], NULL) == 0);
	if (rank == 0)
		puts("1200 messages");
	return MPI_Finalize();
}
