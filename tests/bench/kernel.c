/* What --kernel sched adds to a traced run. */
#include "tests/bench/bench.h"

#define MELT                                                                                \
	"mpirun.openmpi -np 2 lmp -in /usr/share/lammps/examples/melt/in.melt -log none | " \
	"awk '/^Loop time/ { print $4 * 1000 }'"

#define COLLECTOR_MS                                                                           \
	" >/dev/null && otf2-print -G out/traces.otf2 | sed -n 's/.*COLLECTOR_CPU_NS.*Value: " \
	"//p' | "                                                                              \
	"awk '{ print $1 / 1e6 }'"

BENCH(kernel)
{
	struct contender melt[] = {
		{ "tracerun", "tracerun -q -o out " MELT, "lmp" },
		{ "--kernel sched", "tracerun -q -o out --kernel sched " MELT, "lmp" },
		{ 0 },
	};
	struct contender collector[] = {
		{ "--kernel sched", "tracerun -q -o out --kernel sched " MELT COLLECTOR_MS, "lmp" },
		{ 0 },
	};

	bench_compare("LAMMPS melt on 2 ranks, its own loop time, ms", MEASURE_PRINTED, 15, melt);
	bench_target("--kernel sched / tracerun alone", melt[1].median / melt[0].median, 1.02);
	bench_compare("The collector's CPU time for the whole job, ms", MEASURE_PRINTED, 3,
		      collector);
}
