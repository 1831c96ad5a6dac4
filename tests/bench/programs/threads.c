/* threads T N: T threads each make N calls of a tiny instrumented function; prints nanoseconds per
 * event of one thread. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
	MOST_THREADS = 256
};

static long calls;

static __attribute__((noinline)) long leaf(long x)
{
	__asm__ volatile("" : "+r"(x));
	return x + 1;
}

static void *work(void *unused)
{
	for (long done = 0; done < calls;)
		done = leaf(done);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t threads[MOST_THREADS];
	struct timespec from, to;
	long count = argc == 3 ? atol(argv[1]) : 0;

	if (count < 1 || count > MOST_THREADS)
		return 2;
	calls = atol(argv[2]);
	clock_gettime(CLOCK_MONOTONIC, &from);
	for (long i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, work, NULL);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	clock_gettime(CLOCK_MONOTONIC, &to);
	printf("%.2f\n",
	       ((to.tv_sec - from.tv_sec) * 1e9 + (to.tv_nsec - from.tv_nsec)) / calls / 2);
	return 0;
}
