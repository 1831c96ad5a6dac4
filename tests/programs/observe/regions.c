/* Works inside an annotation and inside a parallel region. */
#include "shim/tracerun.h"

#include <time.h>

static __attribute__((noinline)) void work(void)
{
	struct timespec start, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do {
		for (volatile int i = 0; i < 100000; i++)
			continue;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < 50000000);
}

int main(void)
{
	tracerun_begin("solve", "");
	work();
	tracerun_end("solve");
#pragma omp parallel num_threads(2)
	work();
	return 0;
}
