/* Prints the nanoseconds that one event costs, in the way that the first argument names. */
#include "shim/tracerun.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#define PLAIN static __attribute__((noinline, no_instrument_function))

enum {
	CALLS = 1000000
};

static const char *volatile built_name = "time step";

static __attribute__((noinline)) void function(void)
{
	__asm__ volatile("");
}

PLAIN void literal(void)
{
	tracerun_begin("time step", "phase");
	tracerun_end("time step");
}

PLAIN void scope(void)
{
	TRACERUN_SCOPE("time step", "phase");
}

PLAIN void built(void)
{
	TRACERUN_SCOPE(built_name, "phase");
}

PLAIN double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int argc, char **argv)
{
	void (*way)(void) = strcmp(argv[1], "literal") == 0 ? literal
			    : strcmp(argv[1], "scope") == 0 ? scope
			    : strcmp(argv[1], "built") == 0 ? built
							    : function;
	double start = now();

	for (int i = 0; i < CALLS; i++)
		way();
	printf("%f\n", (now() - start) / (2 * CALLS));
	return 0;
}
