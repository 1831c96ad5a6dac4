/* What tracing adds to Irecv + Send + Wait, on one rank that talks to itself. */
#include "tests/bench/bench.h"

#define RUN "./messages 1000000"

BENCH(messages)
{
	struct contender contenders[] = {
		{ "untraced", "mpirun.openmpi -np 1 " RUN },
		{ "tracerun", "tracerun --quiet --throttle=off -o out mpirun.openmpi -np 1 " RUN },
		{ "EZTrace", "mpirun.openmpi -np 1 eztrace -o out -t openmpi " RUN, "eztrace" },
		{ NULL },
	};

	if (!bench_prepare(
		    "mpicc.openmpi -O2 \"$SOURCE/tests/bench/programs/messages.c\" -o messages"))
		return;
	bench_compare("Irecv + Send + Wait, ns", MEASURE_PRINTED, 7, contenders);
	bench_target("what tracerun adds, over what EZTrace adds",
		     (contenders[1].median - contenders[0].median) /
			     (contenders[2].median - contenders[0].median),
		     0.125);
}
