/* One rank keeps thousands of requests in flight, which another thread then completes. */
#include "check.h"

#include <pthread.h>

enum {
	MESSAGES = 3000
};

static MPI_Request requests[2 * MESSAGES];
static int in[MESSAGES], out;

static void *complete(void *unused)
{
	MPI_Waitall(2 * MESSAGES, requests, MPI_STATUSES_IGNORE);
	return NULL;
}

int main(void)
{
	pthread_t thread;
	int provided;

	MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
	for (int i = 0; i < MESSAGES; i++)
		MPI_Irecv(&in[i], 1, MPI_INT, 0, i, WORLD, &requests[i]);
	for (int i = 0; i < MESSAGES; i++)
		MPI_Isend(&out, 1, MPI_INT, 0, i, WORLD, &requests[MESSAGES + i]);
	CHECK(pthread_create(&thread, NULL, complete, NULL) == 0);
	pthread_join(thread, NULL);
	return MPI_Finalize();
}
