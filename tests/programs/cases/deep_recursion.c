/* Recurses 100,000 calls deep on a thread with a 64 MiB stack and writes a file
 * from the innermost call.
 * build: -finstrument-functions -pthread
 * status: 0
 * calls: descend 100000
 * calls: bottom 1
 * io: bottom.dat 0 6
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static long bottom(void)
{
	int fd = open("bottom.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644);
	CHECK(write(fd, "bottom", 6) == 6 && close(fd) == 0);
	return 1;
}

static long descend(long n)
{
	return n == 1 ? bottom() : n + descend(n - 1);
}

static void *worker(void *sum)
{
	*(long *)sum = descend(100000);
	return NULL;
}

int main(void)
{
	pthread_attr_t attr;
	pthread_t t;
	long sum = 0;
	CHECK(pthread_attr_init(&attr) == 0 && pthread_attr_setstacksize(&attr, 64 << 20) == 0);
	CHECK(pthread_create(&t, &attr, worker, &sum) == 0 && pthread_join(t, NULL) == 0);
	CHECK(sum == 5000050000);
	printf("sum %ld\n", sum);
	return 0;
}
