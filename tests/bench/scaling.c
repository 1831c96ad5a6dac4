/* Converting and reporting generated jobs of up to 100,000 ranks. */
#include "tests/bench/bench.h"
#include "tests/support/spools/cluster.h"

enum {
	ROUNDS = 3,
	GROWTH = 10,
	RANKS = 1000,
	RANKS_PER_HOST = 50,
	MESSAGES_PER_RANK = 50,
};

static void generate(const char *folder, uint32_t ranks, uint32_t messages)
{
	cluster_generate(folder, (struct cluster_job){ ranks, RANKS_PER_HOST, messages,
						       .round_seconds = 0.1, .offset_seconds = 5,
						       .drift = 50e-6 });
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
	generate("small", RANKS, MESSAGES_PER_RANK);
	generate("large", RANKS * GROWTH, MESSAGES_PER_RANK);
	bench_prepare("for job in small large; do tracerun convert -q --keep-raw $job; done");
	measure_growth("Conversion", "convert -q -o out");
	measure_growth("Report", "report -o out");
	bench_prepare("rm -rf small large");
}

#define CONVERT_ON(ranks, wrapper) \
	"mpirun.openmpi --bind-to none -np " #ranks " " wrapper " tracerun convert -q -o out job"

/* The most that one converter maps or reads of the spools. */
#define SPOOL_MIB_ON(ranks)                                                                        \
	"rm -f calls.*; " CONVERT_ON(ranks, "strace -ff --seccomp-bpf -y -e mmap,read,pread64 -o " \
					    "calls") " && awk '/\\.spool>/ { sum[FILENAME] += "    \
						     "/^mmap/ ? $2 : $NF }"                        \
						     "END { for (f in sum) if (sum[f] > most) "    \
						     "most = sum[f]; print most / 2^20 }' calls.*"

BENCH(converters)
{
	shell_scratch();
	generate("job", RANKS * GROWTH, MESSAGES_PER_RANK);
	bench_compare("Conversion of 10,000 ranks, peak MiB of one converter", MEASURE_PEAK_MIB, 1,
		      (struct contender[]){ { "1 converter", CONVERT_ON(1, "") },
					    { "2", CONVERT_ON(2, "") },
					    { "8", CONVERT_ON(8, "") },
					    { 0 } });
	bench_compare("The same, MiB of spools that one converter takes in", MEASURE_PRINTED, 1,
		      (struct contender[]){ { "1 converter", SPOOL_MIB_ON(1), "strace" },
					    { "2", SPOOL_MIB_ON(2), "strace" },
					    { "8", SPOOL_MIB_ON(8), "strace" },
					    { 0 } });
	bench_prepare("rm -rf job calls.*");
}

BENCH(largest_job)
{
	struct contender contenders[] = { { "10,000 ranks", "tracerun convert -q -o out small" },
					  { "100,000 ranks", "tracerun convert -q -o out large" },
					  { 0 } };

	shell_scratch();
	generate("small", RANKS * GROWTH, MESSAGES_PER_RANK / 5);
	generate("large", RANKS * GROWTH * GROWTH, MESSAGES_PER_RANK / 5);
	bench_compare("Conversion by one converter, ms", MEASURE_WALL_MS, 1, contenders);
	bench_target("growth at 10 times the ranks", contenders[1].median / contenders[0].median,
		     12);
	bench_prepare("rm -rf small large out");
}
