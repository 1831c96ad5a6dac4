/* What the programs with a planted cause share. Each takes the name of a scenario, in which
 * culprit() is at fault; with a second argument it is as quick as the rest. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
	STEPS = 10,
	SHORT_MS = 10,
	LONG_MS = 60
};

struct scenario {
	const char *name;
	void (*run)(void);
};

static int culprit_ms = LONG_MS;

static inline __attribute__((always_inline)) long microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* By the clock, so that a busy machine does not change who is late. */
#define COMPUTE(ms)                                                         \
	for (long end = microseconds() + (ms)*1000L; microseconds() < end;) \
		for (int turn = 0; turn < 20000; turn++)                    \
	__asm__ volatile("")

static __attribute__((noipa, unused)) void innocent(int ms)
{
	COMPUTE(ms);
}

static __attribute__((noipa, unused)) void culprit(int ms)
{
	COMPUTE(ms);
}

static int play(int argc, char **argv, const struct scenario *scenario)
{
	if (argc > 2)
		culprit_ms = SHORT_MS;
	while (scenario->name && strcmp(scenario->name, argv[1]) != 0)
		scenario++;
	if (scenario->name)
		scenario->run();
	return !scenario->name;
}
