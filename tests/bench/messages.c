/* What tracing adds to Irecv + Send + Wait, on one rank that talks to itself. */
#include "tests/bench/bench.h"

#define PROGRAMS "$SOURCE/tests/bench/programs/"
#define RUN "./messages 1000000"

BENCH(messages)
{
	struct contender contenders[] = {
		{ "untraced", "mpirun.openmpi -np 1 " RUN },
		{ "tracerun", "tracerun --quiet --throttle=off -o out mpirun.openmpi -np 1 " RUN },
		{ "EZTrace", "mpirun.openmpi -np 1 eztrace -o out -t openmpi " RUN, "eztrace" },
		{ "only reading the clock", "mpirun.openmpi -np 1 ./message_floor 1000000" },
		{ NULL },
	};

	if (!bench_prepare("mpicc.openmpi -O2 " PROGRAMS
			   "messages.c -o messages && mpicc.openmpi -O2 -I$SOURCE " PROGRAMS
			   "messages.c " PROGRAMS "message_floor.c -o message_floor"))
		return;
	bench_compare("Irecv + Send + Wait, ns", MEASURE_PRINTED, 7, contenders);
	bench_target("what tracerun adds, over what EZTrace adds",
		     (contenders[1].median - contenders[0].median) /
			     (contenders[2].median - contenders[0].median),
		     0.125);
}
