/* Converting and reporting generated jobs of 1,000 and 10,000 ranks, with few descriptors. */
#include "tests/bench/bench.h"
#include "tests/support/spools/cluster.h"

enum {
	ROUNDS = 3,
	GROWTH = 10,
	RANKS = 1000,
	RANKS_PER_HOST = 50,
	MESSAGES_PER_RANK = 50,
};

static void generate(const char *folder, uint32_t ranks)
{
	cluster_generate(folder, (struct cluster_job){ ranks, RANKS_PER_HOST, MESSAGES_PER_RANK,
						       .round_seconds = 0.1, .offset_seconds = 5,
						       .drift = 50e-6 });
	bench_prepare("tracerun convert -q --keep-raw %s", folder);
}

static void measure_growth(const char *name, const char *arguments)
{
	g_autofree char *small = g_strdup_printf("ulimit -n 1024; tracerun %s small", arguments);
	g_autofree char *large = g_strdup_printf("ulimit -n 1024; tracerun %s large", arguments);
	g_autofree char *time = g_strdup_printf("%s of many ranks, ms", name);
	g_autofree char *memory = g_strdup_printf("%s of many ranks, peak MiB", name);
	struct contender contenders[] = { { "1,000 ranks", small },
					  { "10,000 ranks", large },
					  { 0 } };

	bench_compare(time, MEASURE_WALL_MS, ROUNDS, contenders);
	bench_target("growth at 10 times the ranks", contenders[1].median / contenders[0].median,
		     12);
	bench_compare(memory, MEASURE_PEAK_MIB, 1, contenders);
	bench_target("MiB at 10,000 ranks", contenders[1].median, 1024);
}

BENCH(scaling)
{
	shell_scratch();
	generate("small", RANKS);
	generate("large", RANKS * GROWTH);
	measure_growth("Conversion", "convert -q -o out");
	measure_growth("Report", "report -o out");
	bench_prepare("rm -rf small large");
}
