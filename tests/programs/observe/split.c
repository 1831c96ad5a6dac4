/* Spends 60% of its CPU time in most(), 30% in some() and 10% in little(), by the thread's own
 * clock. The argument is the total in milliseconds. */
#include <stdlib.h>
#include <time.h>

static double cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static volatile long sink;

#define BURNER(name, step)                                        \
	static __attribute__((noinline)) void name(double ms)     \
	{                                                         \
		for (double end = cpu_ms() + ms; cpu_ms() < end;) \
			for (int i = 0; i < 100000; i++)          \
				sink += step;                     \
	}

BURNER(most, 1)
BURNER(some, 2)
BURNER(little, 3)

static __attribute__((noinline)) void middle(double ms)
{
	some(ms * 0.3);
	little(ms * 0.1);
	sink++;
}

int main(int argc, char **argv)
{
	double ms = argc > 1 ? strtod(argv[1], NULL) : 500;

	most(ms * 0.6);
	middle(ms);
	return 0;
}
