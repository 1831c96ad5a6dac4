#include "tests/bench/bench.h"

BENCH(annotations)
{
	struct contender contenders[] = {
		{ "instrumented function", "tracerun --throttle off -o out ./cost function" },
		{ "begin and end, literal", "tracerun -o out ./cost literal" },
		{ "scope, literal", "tracerun -o out ./cost scope" },
		{ "scope, name built at run time", "tracerun -o out ./cost built" },
		{ "begin and end, not traced", "./cost literal" },
		{ 0 },
	};

	if (!bench_prepare(
		    "cc -O2 -finstrument-functions -I$SOURCE $PROGRAMS/annotations/cost.c -o cost"))
		return;
	bench_compare("Annotations, ns per event", MEASURE_PRINTED, 9, contenders);
	bench_target("a literal region over a function",
		     MAX(contenders[1].median, contenders[2].median) / contenders[0].median, 1.5);
}
