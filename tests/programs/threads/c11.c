/* C11's threads: three that make no traced call, and two that share a mutex and a condition. */
#include <stdlib.h>
#include <threads.h>
#include <time.h>

static mtx_t counter_mutex;
static cnd_t counted;
static int counter;

static int compute(void *unused)
{
	for (struct timespec used = { 0 }; used.tv_nsec < 50000000;)
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return -7;
}

static int count(void *unused)
{
	for (int i = 0; i < 100; i++) {
		mtx_lock(&counter_mutex);
		counter++;
		mtx_unlock(&counter_mutex);
	}
	cnd_broadcast(&counted);
	thrd_exit(-7);
}

int main(void)
{
	const struct timespec past = { 1 };
	thrd_t threads[5];
	int result;

	mtx_init(&counter_mutex, mtx_timed);
	cnd_init(&counted);
	if (mtx_trylock(&counter_mutex) != thrd_success)
		return 1;
	result = cnd_timedwait(&counted, &counter_mutex, &past);
	if (result != thrd_timedout || mtx_trylock(&counter_mutex) != thrd_busy ||
	    mtx_timedlock(&counter_mutex, &past) != thrd_timedout)
		return 1;
	mtx_unlock(&counter_mutex);
	for (int i = 0; i < 5; i++)
		if (thrd_create(&threads[i], i < 3 ? compute : count, NULL) != thrd_success)
			return 2;
	for (int i = 0; i < 5; i++)
		if (thrd_join(threads[i], &result) != thrd_success || result != -7)
			return 3;
	return counter != 200;
}
