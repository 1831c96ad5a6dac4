/* The main thread keeps closing and reopening standard input while other threads
 * only compute. Nothing else opens files, so open must return 0 every time.
 * build: -finstrument-functions -pthread
 * status: 0
 * calls: compute 500000
 * calls: worker 50
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static atomic_int computed, finished;

static void compute(void)
{
	computed++;
}

static void *worker(void *arg)
{
	for (int i = 0; i < 10000; i++)
		compute();
	finished++;
	return arg;
}

int main(void)
{
	for (int round = 0; round < 50; round++) {
		pthread_t t;
		CHECK(pthread_create(&t, NULL, worker, NULL) == 0);
		do {
			CHECK(close(0) == 0);
			usleep(20);
			CHECK(open("input.dat", O_RDONLY | O_CREAT, 0644) == 0);
		} while (finished <= round);
		CHECK(pthread_join(t, NULL) == 0);
	}
	puts("always descriptor 0");
	return 0;
}
