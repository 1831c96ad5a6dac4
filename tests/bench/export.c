/* `tracerun export` against the stock reader, which only decodes the same archive. */
#include "tests/bench/bench.h"

#define MELT "/usr/share/lammps/examples/melt/in.melt"

static bool record_calls(const char *folder)
{
	return bench_prepare(
		"cc -O2 -finstrument-functions -I$SOURCE $PROGRAMS/annotations/cost.c -o cost "
		"&& tracerun --throttle off -o %s ./cost function",
		folder);
}

/* Nothing but messages is the worst case, since they are paired in a pass of their own. */
static bool record_messages(const char *folder, int count)
{
	return bench_prepare("mpicc -O2 $SOURCE/tests/bench/programs/messages.c -o messages && "
			     "tracerun --throttle off -o %s mpirun -np 1 ./messages %d",
			     folder, count);
}

static void compare_with_reader(const char *title)
{
	struct contender contenders[] = {
		{ "otf2-print --silent", "otf2-print --silent trace/traces.otf2" },
		{ "perfetto", "tracerun export --format perfetto -o out trace" },
		{ "json", "tracerun export --format json -o out trace" },
		{ "folded", "tracerun export --format folded -o out trace" },
		{ "optrack", "tracerun export --format optrack -o out trace" },
		{ 0 },
	};

	bench_compare(title, MEASURE_WALL_MS, 5, contenders);
	for (const struct contender *format = contenders + 1; format->name; format++) {
		g_autofree char *what = g_strconcat(format->name, " / reader", NULL);

		bench_target(what, format->median / contenders[0].median, 4);
	}
	bench_prepare("rm -rf trace");
}

BENCH(export)
{
	if (record_calls("trace"))
		compare_with_reader("Export of 2 million function events, ms");
	if (record_messages("trace", 200000))
		compare_with_reader("Export of 200,000 messages, ms");
}

BENCH(export_memory)
{
	struct contender contenders[] = {
		{ "100,000 messages", "tracerun export -o out small" },
		{ "1,000,000 messages", "tracerun export -o out large" },
		{ 0 },
	};

	if (record_messages("small", 100000) && record_messages("large", 1000000)) {
		bench_compare("Peak memory of an export to Perfetto, MiB", MEASURE_PEAK_MIB, 1,
			      contenders);
		bench_target("growth at 10 times the size",
			     contenders[1].median / contenders[0].median, 1.25);
	}
	bench_prepare("rm -rf small large");
}

BENCH(export_size)
{
	struct contender contenders[] = {
		{ "json", "tracerun export --format json -o - trace | wc -c" },
		{ "perfetto", "tracerun export --format perfetto -o - trace | wc -c" },
		{ 0 },
	};

	if (!bench_prepare("tracerun -o trace mpirun -np 2 lmp -in " MELT " -log none"))
		return;
	bench_compare("Export of LAMMPS melt, bytes", MEASURE_PRINTED, 1, contenders);
	bench_target("perfetto / json", contenders[1].median / contenders[0].median, 0.2);
	bench_prepare("rm -rf trace");
}
