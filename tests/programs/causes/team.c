/* An OpenMP team of two that is held up. */
#include "scenario.h"

#include <omp.h>

#define EACH_STEP for (int step = 0; step < STEPS; step++)

static void healthy(void)
{
#pragma omp parallel num_threads(2)
	EACH_STEP
	{
		innocent(LONG_MS);
#pragma omp barrier
	}
}

static void uneven(void)
{
	EACH_STEP
	{
#pragma omp parallel for num_threads(2) schedule(static)
		for (int i = 0; i < 2; i++)
			culprit(i ? culprit_ms : SHORT_MS);
	}
}

static void between(void)
{
	EACH_STEP
	{
#pragma omp parallel num_threads(2) if (culprit_ms == SHORT_MS)
		if (culprit_ms == SHORT_MS)
			culprit(LONG_MS / 2);
		if (culprit_ms != SHORT_MS)
			culprit(LONG_MS);
#pragma omp parallel num_threads(2)
		innocent(SHORT_MS);
	}
}

static void critical(void)
{
#pragma omp parallel num_threads(2)
	EACH_STEP
	{
		innocent(SHORT_MS);
		if (culprit_ms == SHORT_MS)
			culprit(LONG_MS / 2);
#pragma omp critical
		if (culprit_ms != SHORT_MS)
			culprit(LONG_MS / 2);
	}
}

static void tasks(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
	EACH_STEP
	{
#pragma omp task
		culprit(culprit_ms);
#pragma omp task
		innocent(SHORT_MS);
#pragma omp taskwait
	}
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "healthy", healthy },   { "uneven", uneven }, { "between", between },
		{ "critical", critical }, { "tasks", tasks },   { 0 },
	};

	return play(argc, argv, scenarios);
}
