#include "tests/bench/bench.h"

BENCH(gpu)
{
	struct contender contenders[] = {
		{ "not traced", "./commands cost" },
		{ "tracerun", "tracerun -o out ./commands cost" },
		{ 0 },
	};

	if (!bench_prepare(
		    "cc -O2 $PROGRAMS/gpu/commands.c -lOpenCL -o commands && ./commands asks"))
		return;
	bench_compare("An OpenCL launch on PoCL, ns", MEASURE_PRINTED, 7, contenders);
	bench_target("ns added to a launch", contenders[1].median - contenders[0].median, 2000);
}
