/* One thread leaves through pthread_exit and one is cancelled inside read. A
 * third has a cancellation pending and must not act on it before it asks to.
 * build: -finstrument-functions -pthread
 * status: 0
 * calls: cleanup 3
 * calls: compute 200000
 * io: cleanup.dat 0 3
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static atomic_int started, requested, computed;
static int silent[2], fd;

static void cleanup(void *arg)
{
	CHECK(write(fd, arg, 1) == 1);
}
static void compute(void)
{
	computed++;
}

static void *worker(void *arg)
{
	char role = *(char *)arg, c;
	pthread_cleanup_push(cleanup, arg);
	started++;
	if (role == 'e')
		pthread_exit(arg);
	if (role == 'r')
		errx(1, "read returned %zd", read(silent[0], &c, 1));
	while (!requested)
		continue;
	for (int i = 0; i < 200000; i++)
		compute();
	pthread_testcancel();
	pthread_cleanup_pop(0);
	return NULL;
}

int main(void)
{
	static char roles[] = "erp";
	pthread_t t[3];
	void *result;
	fd = open("cleanup.dat", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0644);
	CHECK(pipe(silent) == 0);
	for (int i = 0; i < 3; i++)
		CHECK(pthread_create(&t[i], NULL, worker, &roles[i]) == 0);
	do
		usleep(10000);
	while (started < 3);
	CHECK(pthread_cancel(t[1]) == 0 && pthread_cancel(t[2]) == 0);
	requested = 1;
	for (int i = 0; i < 3; i++)
		CHECK(pthread_join(t[i], &result) == 0 && result == (i ? PTHREAD_CANCELED : roles));
	CHECK(computed == 200000 && lseek(fd, 0, SEEK_END) == 3);
	puts("joined 3");
	return 0;
}
