/* Returns from main while three detached threads are still busy and a fourth is
 * blocked for ever in read.
 * build: -finstrument-functions -pthread
 * status: 0
 * calls: busy 3
 * calls: blocked 1
 * calls: step >=3000
 * calls: pthread_mutex_lock >=3000
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int ready;
static int silent[2];

static void step(void)
{
	CHECK(pthread_mutex_lock(&lock) == 0);
	CHECK(pthread_mutex_unlock(&lock) == 0);
}

static void *busy(void *arg)
{
	for (unsigned long i = 1;; i++) {
		step();
		if (i == 1000)
			ready++;
		if (i % 100 == 0)
			sched_yield();
	}
	return arg;
}

static void *blocked(void *arg)
{
	char c;
	ready++;
	errx(1, "read returned %zd", read(silent[0], &c, 1));
	return arg;
}

int main(void)
{
	CHECK(pipe(silent) == 0);
	for (int i = 0; i < 4; i++) {
		pthread_t t;
		CHECK(pthread_create(&t, NULL, i ? busy : blocked, NULL) == 0);
		CHECK(pthread_detach(t) == 0);
	}
	while (ready < 4)
		usleep(100);
	puts("leaving 4 threads behind");
	return 0;
}
