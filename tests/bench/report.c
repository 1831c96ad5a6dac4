/* `tracerun report` against the stock reader, which only decodes the same archive. */
#include "tests/bench/bench.h"
#include "tests/support/script.h"

enum {
	ROUNDS = 5,
	GROWTH = 10
};

static void build_functions(const char *folder, int rounds)
{
	script_build(folder,
		     "process; 0 enter main; repeat %d 0.001;"
		     "0 enter step; 0.0001 call force 0.0004; 0.0005 call move 0.0008; 0.0009 "
		     "leave; done",
		     rounds);
}

/* Four ranks in a ring, each a little slower than the one before, with call sites. */
static void build_messages(const char *folder, int rounds)
{
	g_autoptr(GString) script = g_string_new(NULL);

	for (int rank = 0; rank < 4; rank++)
		g_string_append_printf(
			script,
			"rank; repeat %d 0.1;"
			"0 enter MPI_Irecv 'halo at app.c:1'; 0 posted 1; 0.001 leave;"
			"0.0%d1 enter MPI_Send 'halo at app.c:2'; 0.0%d1 send %d 0 4096; 0.0%d2 "
			"leave;"
			"0.0%d3 enter MPI_Wait 'halo at app.c:3'; 0.04 recv %d 0 4096 1; 0.04 "
			"leave;"
			"0.05%d enter MPI_Allreduce 'norm at app.c:4'; 0.06 allreduce; 0.06 leave; "
			"done;",
			rounds, rank, rank, (rank + 1) % 4, rank, rank, (rank + 3) % 4, rank);
	script_build(folder, "%s", script->str);
}

/* Two threads that always find the lock taken. */
static void build_locks(const char *folder, int rounds)
{
	script_build(
		folder,
		"process; repeat %d 0.01;"
		"0 enter pthread_mutex_lock 'push at app.c:1'; 0.002 acquire 1 1; 0.002 leave;"
		"0.006 enter pthread_mutex_unlock 'push at app.c:2'; 0.006 release 1 1; 0.007 "
		"leave; done;"
		"thread; repeat %d 0.01;"
		"0.003 enter pthread_mutex_lock 'pop at app.c:3'; 0.007 acquire 1 2; 0.007 leave;"
		"0.011 enter pthread_mutex_unlock 'pop at app.c:4'; 0.011 release 1 2; 0.012 "
		"leave; done",
		rounds, rounds);
}

static void compare_with_reader(const char *title)
{
	struct contender contenders[] = {
		{ "otf2-print --silent", "otf2-print --silent trace/traces.otf2" },
		{ "profile", "tracerun report --table regions -o out trace" },
		{ "whole report", "tracerun report -o out trace" },
		{ "HTML", "tracerun report --format html -o out trace" },
		{ 0 },
	};

	bench_compare(title, MEASURE_WALL_MS, ROUNDS, contenders);
	bench_target("profile / reader", contenders[1].median / contenders[0].median, 1.5);
	bench_target("whole report / reader", contenders[2].median / contenders[0].median, 4);
	bench_prepare("rm -rf trace out");
}

BENCH(report)
{
	build_functions("trace", 1000000);
	compare_with_reader("Report on 6 million function events, ms");
	build_messages("trace", 50000);
	compare_with_reader("Report on 2.6 million MPI events, ms");
	build_locks("trace", 200000);
	compare_with_reader("Report on 2.4 million lock events, ms");
}

BENCH(report_memory)
{
	struct contender contenders[] = {
		{ "1 million events", "tracerun report -o out small" },
		{ "10 million events", "tracerun report -o out large" },
		{ 0 },
	};

	build_messages("small", 20000);
	build_messages("large", 20000 * GROWTH);
	bench_compare("Report's peak memory on MPI events, MiB", MEASURE_PEAK_MIB, 3, contenders);
	bench_target("growth at 10 times the size", contenders[1].median / contenders[0].median,
		     1.25);
	bench_prepare("rm -rf small large out");
}

BENCH(io_memory)
{
	struct contender contenders[] = {
		{ "1,000 files, 300,000 writes", "tracerun report -o out small" },
		{ "10 times the writes", "tracerun report -o out long" },
		{ "10 times the writes and files", "tracerun report -o out wide" },
		{ 0 },
	};

	if (!bench_prepare("gcc -O2 $SOURCE/tests/bench/programs/scattered.c -o scattered && "
			   "tracerun -o small ./scattered 1000 300000 && tracerun -o long "
			   "./scattered 1000 3000000 && "
			   "tracerun -o wide ./scattered 10000 3000000"))
		return;
	bench_compare("Report's peak memory on random writes, MiB", MEASURE_PEAK_MIB, 3,
		      contenders);
	bench_target("growth at 10 times the writes", contenders[1].median / contenders[0].median,
		     1.25);
	bench_target("KiB for each further file",
		     (contenders[2].median - contenders[1].median) * 1024 / 9000, 2);
	bench_prepare("rm -rf small long wide out");
}
