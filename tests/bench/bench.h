/* The benchmark harness. Contenders take turns, so that they all meet the same noise. */
#pragma once

#include "tests/support/shell.h"

#include <stdbool.h>

/* Defines a benchmark that `make bench ONLY=name` runs. */
#define BENCH(name)                                                    \
	static void bench_##name(void);                                \
	__attribute__((constructor)) static void register_##name(void) \
	{                                                              \
		bench_register(#name, bench_##name);                   \
	}                                                              \
	static void bench_##name(void)

void bench_register(const char *name, void (*run)(void));

enum measure {
	MEASURE_PRINTED,  /* The last number that the command prints on a line of its own. */
	MEASURE_WALL_MS,  /* The command's elapsed time. */
	MEASURE_PEAK_MIB, /* The peak resident memory of its largest process. */
};

struct contender {
	const char *name;
	const char *command; /* For shell_run(). "out" is removed before each turn. */
	const char *needs;   /* A program without which this contender is left out, or NULL. */
	double median;       /* Set by bench_compare(); NAN if it was left out or failed. */
};

/* Prints each contender's median, range and ratio to the first. The list ends with a NULL name. */
void bench_compare(const char *title, enum measure measure, int rounds,
		   struct contender *contenders);

/* Prints whether `value` is at most `limit`. */
void bench_target(const char *what, double value, double limit);

/* Runs a preparing command. Returns false, having said why, if it fails. */
bool bench_prepare(const char *format, ...) G_GNUC_PRINTF(1, 2);
