/* One rank makes sends that complete at once, to which MPI may give one and the same handle. Tags
 * count from 1, as the requests' ids do. */
#include "check.h"

#include <pthread.h>
#include <time.h>

enum {
	MANY = 70000
};

static MPI_Request requests[MANY];
static MPI_Message messages[MANY];
static int out, in, last_tag;

static void send_one(MPI_Request *request)
{
	MPI_Isend(&out, 1, MPI_INT, 0, ++last_tag, WORLD, request);
	MPI_Recv(&in, 1, MPI_INT, 0, last_tag, WORLD, MPI_STATUS_IGNORE);
}

/* The variable that MPI wrote to is gone by the time of the wait. */
static MPI_Request send_by_value(void)
{
	static MPI_Request request;

	send_one(&request);
	return request;
}

static void *send_and_wait(void *unused)
{
	MPI_Request request = send_by_value();

	MPI_Wait(&request, MPI_STATUS_IGNORE);
	return NULL;
}

/* Completes 3, 1, 2; then 5 in another thread, and 4, 6; then 7. */
static void in_order(void)
{
	pthread_t thread;

	for (int i = 0; i < 3; i++)
		send_one(&requests[i]);
	MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
	MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
	MPI_Request_free(&requests[1]);

	requests[0] = send_by_value();
	CHECK(!pthread_create(&thread, NULL, send_and_wait, NULL) && !pthread_join(thread, NULL));
	requests[1] = send_by_value();
	MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);

	send_one(&requests[0]);
	MPI_Isend(&out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
	MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
	MPI_Waitall(1, requests, MPI_STATUSES_IGNORE);
}

/* Prints the CPU time of many requests and matched messages that are outstanding at once. */
static void at_once(void)
{
	struct timespec before, after;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &before);
	for (int i = 0; i < MANY; i++)
		send_one(&requests[i]);
	for (int i = MANY; i--;)
		MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
	for (int i = 0; i < MANY; i++)
		requests[i] = send_by_value();
	MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);
	for (int i = 0; i < MANY; i++) {
		MPI_Isend(&out, 1, MPI_INT, 0, 0, WORLD, &requests[i]);
		MPI_Mprobe(0, 0, WORLD, &messages[i], MPI_STATUS_IGNORE);
	}
	for (int i = 0; i < MANY; i++)
		MPI_Mrecv(&in, 1, MPI_INT, &messages[i], MPI_STATUS_IGNORE);
	MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &after);
	printf("%f\n", (double)(after.tv_sec - before.tv_sec) +
			       (double)(after.tv_nsec - before.tv_nsec) / 1e9);
}

int main(int argc, char **argv)
{
	int provided;

	MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
	if (argc > 1)
		at_once();
	else
		in_order();
	return MPI_Finalize();
}
