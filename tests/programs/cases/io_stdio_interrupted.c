/* Cancels a thread that waits in fscanf. The stream must be left unlocked and whole.
 * build: -pthread
 * status: 0
 * calls: fscanf 2
 * io: fifo 3 3
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static void *wait_for_number(void *file)
{
	int number;

	/* With the request already made, the read inside fscanf is the first point to act on it. */
	pthread_cancel(pthread_self());
	CHECK(fscanf(file, "%d", &number) < -1);
	return NULL;
}

int main(void)
{
	CHECK(mkfifo("fifo", 0600) == 0);

	int fd = open("fifo", O_RDWR), number;
	FILE *file = fdopen(fd, "r");
	pthread_t thread;
	void *result;

	CHECK(pthread_create(&thread, NULL, wait_for_number, file) == 0);
	CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
	CHECK(ftrylockfile(file) == 0 && ftell(file) == -1);
	CHECK(write(fd, "42 ", 3) == 3 && fscanf(file, "%d", &number) == 1 && getc(file) == ' ');
	printf("%d\n", number);
	return 0;
}
