/* What samples, stacks, counters and the heap's accounts cost. */
#include "tests/bench/bench.h"

#define TRACED "tracerun -q -o out "
#define MELT_MS                                                                          \
	"mpirun.openmpi -np 2 lmp -in /usr/share/lammps/examples/melt/in.melt -log none" \
	" | awk '/^Loop time/ { print $4 * 1000 }'"

BENCH(sampling)
{
	struct contender melt[] = {
		{ "untraced", MELT_MS, "lmp" },
		{ "1,000 Hz", TRACED "--sample 1000 " MELT_MS, "lmp" },
		{ "20,000 Hz", TRACED "--sample 20000 " MELT_MS, "lmp" },
		{ 0 },
	};

	bench_compare("LAMMPS melt on 2 ranks, its own loop time, ms", MEASURE_PRINTED, 9, melt);
	/* Times vary by more than the 2% in question, but not by twenty times that. */
	bench_target("% at 1,000 Hz, as a twentieth of that at 20,000 Hz",
		     100 * (melt[2].median / melt[0].median - 1) / 20, 2);
}

BENCH(default_samples)
{
	struct contender loop[] = {
		{ "untraced", "./interrupted" },
		{ "tracerun", TRACED "./interrupted" },
		{ 0 },
	};

	if (!bench_prepare("gcc -O2 -g $SOURCE/tests/bench/programs/interrupted.c -o interrupted"))
		return;
	bench_compare("Time lost to interruptions, %", MEASURE_PRINTED, 9, loop);
	bench_target("% added by the default samples", loop[1].median - loop[0].median, 0.5);
}

BENCH(observing)
{
	struct contender calls[] = {
		{ "traced", TRACED "./observed call" },
		{ "--callstacks", TRACED "--callstacks ./observed call" },
		{ "--counters page-faults", TRACED "--counters page-faults ./observed call" },
		{ 0 },
	};
	struct contender blocks[] = {
		{ "untraced", "./observed block" },
		{ "traced", TRACED "./observed block" },
		{ "--heap", TRACED "--heap ./observed block" },
		{ 0 },
	};

	if (!bench_prepare("gcc -O2 -g $SOURCE/tests/bench/programs/observed.c -o observed"))
		return;
	bench_compare("A wrapped lseek under 8 frames, ns", MEASURE_PRINTED, 5, calls);
	bench_compare("A malloc and its free under 8 frames, ns", MEASURE_PRINTED, 5, blocks);
}

#define PYTHON_LOOP "/usr/bin/python3 $SOURCE/tests/bench/programs/loop.py"

BENCH(python)
{
	struct contender loop[] = {
		{ "untraced", PYTHON_LOOP },
		{ "tracerun", TRACED PYTHON_LOOP },
		{ 0 },
	};

	bench_compare("A loop in pure Python, ms", MEASURE_PRINTED, 41, loop);
	bench_target("% added by default recording", 100 * (loop[1].median / loop[0].median - 1),
		     2);
}
