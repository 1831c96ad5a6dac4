/* Prints the percentage of its time that interruptions took from a loop several frames deep. */
#include <stdio.h>
#include <time.h>

enum {
	FRAMES = 8,
	LIFE_NS = 1000000000,
	/* A shorter gap is the loop itself, and a longer one is another task's turn. */
	LEAST_GAP_NS = 500,
	MOST_GAP_NS = 500000
};

static volatile long lost;

static long nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

static __attribute__((noinline)) void watch(int depth)
{
	if (depth > 1)
		watch(depth - 1);
	for (long last = nanoseconds(), end = last + LIFE_NS; depth == 1 && last < end;) {
		long gap = nanoseconds() - last;

		if (gap > LEAST_GAP_NS && gap < MOST_GAP_NS)
			lost += gap;
		last += gap;
	}
}

int main(void)
{
	watch(FRAMES - 1);
	return printf("%.3f\n", 100.0 * (double)lost / LIFE_NS) < 0;
}
