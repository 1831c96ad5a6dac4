/* Two threads take turns through a condition variable that uses the monotonic
 * clock. A final timed wait on it must last its full 20 milliseconds.
 * build: -finstrument-functions -pthread
 * status: 0
 * calls: take_turn 2000
 * calls: pthread_mutex_lock 2001
 * calls: pthread_cond_signal 2000
 * calls: pthread_cond_timedwait >=1
 */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static int turns;

static void take_turn(int side)
{
	CHECK(pthread_mutex_lock(&lock) == 0);
	while (turns % 2 != side)
		CHECK(pthread_cond_wait(&changed, &lock) == 0);
	turns++;
	CHECK(pthread_cond_signal(&changed) == 0 && pthread_mutex_unlock(&lock) == 0);
}

static void *player(void *side)
{
	for (int i = 0; i < 1000; i++)
		take_turn((int)(intptr_t)side);
	return NULL;
}

static int64_t now(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * INT64_C(1000000000) + t.tv_nsec;
}

int main(void)
{
	pthread_condattr_t attr;
	pthread_t other;
	int rc;
	CHECK(pthread_condattr_init(&attr) == 0);
	CHECK(pthread_condattr_setclock(&attr, CLOCK_MONOTONIC) == 0);
	CHECK(pthread_cond_init(&changed, &attr) == 0);
	CHECK(pthread_create(&other, NULL, player, (void *)1) == 0);
	player(NULL);
	CHECK(pthread_join(other, NULL) == 0 && turns == 2000);
	int64_t end = now() + 20000000;
	struct timespec deadline = { end / 1000000000, end % 1000000000 };
	CHECK(pthread_mutex_lock(&lock) == 0);
	while ((rc = pthread_cond_timedwait(&changed, &lock, &deadline)) == 0)
		continue;
	CHECK(rc == ETIMEDOUT && now() >= end && pthread_mutex_unlock(&lock) == 0);
	puts("2000 turns");
	return 0;
}
