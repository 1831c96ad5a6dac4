/* One rank's threads complete each other's one-sided transfers and file accesses. */
#include "check.h"

#include <pthread.h>
#include <unistd.h>

static MPI_Win window;
static MPI_File file;
static MPI_Request request;
static int data[8], fetched;

static void in_thread(void *(*work)(void *))
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, work, NULL) && !pthread_join(thread, NULL));
}

static void *transfer(void *unused)
{
	MPI_Put(data, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
	MPI_Put(data, 1, MPI_INT, 0, 1, 1, MPI_INT, window);
	MPI_Get(&fetched, 1, MPI_INT, 0, 2, 1, MPI_INT, window);
	return NULL;
}

static void *issue_write(void *unused)
{
	MPI_File_iwrite_at(file, 100, data, 3, MPI_INT, &request);
	return NULL;
}

static void *await(void *unused)
{
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	return NULL;
}

static void transfers(void)
{
	int *base;

	MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, WORLD, &base, &window);
	MPI_Win_set_name(window, "w");
	MPI_Win_lock_all(0, window);
	in_thread(transfer);
	MPI_Win_flush_local(0, window);
	MPI_Win_unlock_all(window);
	MPI_Win_fence(0, window);
	in_thread(transfer);
	MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
	MPI_Win_free(&window);
}

static void accesses(void)
{
	MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
	MPI_File_iwrite_at(file, 0, data, 8, MPI_INT, &request);
	in_thread(await);
	usleep(1000);
	in_thread(issue_write);
	await(NULL);
	MPI_File_close(&file);
}

int main(int argc, char **argv)
{
	int provided;

	MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
	if (!strcmp(argv[1], "transfers"))
		transfers();
	else
		accesses();
	return MPI_Finalize();
}
