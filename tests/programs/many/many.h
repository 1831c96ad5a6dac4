/* For programs that run a family of wrapped calls for many rounds, and say what their trace must
 * hold. They write it to the file "expected", as lines of one of these forms:
 *
 *     calls GLOB N       regions entered or counted
 *     records KIND N     OTF2 records
 *     read FILE N        bytes, by base name; "written" likewise
 *     mpi-read FILE N    the same through MPI-IO
 *     sent - N           bytes in messages
 *     values METRIC N    values of a metric
 *
 * Lines with the same first two words add up. Only one thread may use these macros. */
#pragma once

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef ROUNDS
#define ROUNDS 20000
#endif

#define UNTRACED __attribute__((no_instrument_function, unused))
#define CHECK(condition) \
	((condition) ? (void)0 : err(1, "%s:%d: %s", __FILE__, __LINE__, #condition))

static struct expectation {
	const char *what;
	long amount;
} expectations[1024];

#define EXPECT(what, more) expect(&expectations[__COUNTER__], what, more)
#define RECORDS(kind, count) EXPECT("records " #kind, count)

/* Makes a call, and expects its region. */
#define CALL(name, ...) (EXPECT("calls " #name, 1), (name)(__VA_ARGS__))

/* Within a `switch`: one of the family's forms, which take turns. */
#define FORM(number, ...)    \
	case number: {       \
		__VA_ARGS__; \
		break;       \
	}

UNTRACED static void expect(struct expectation *expectation, const char *what, long more)
{
	expectation->what = what;
	expectation->amount += more;
}

/* It uses no wrapped call. Returns the exit status. */
UNTRACED static int write_expectations(void)
{
	long fd = syscall(SYS_openat, AT_FDCWD, "expected", O_WRONLY | O_CREAT | O_APPEND, 0644);
	char line[200];

	for (size_t i = 0; i < sizeof expectations / sizeof *expectations; i++)
		if (expectations[i].what)
			syscall(SYS_write, fd, line,
				snprintf(line, sizeof line, "%s %ld\n", expectations[i].what,
					 expectations[i].amount));
	return fd < 0;
}
