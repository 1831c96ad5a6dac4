/* A job that is stuck is explained from a snapshot, and one that crashed from its trace. */
#include "tests/support/report.h"

#define STUCK_RANKS(scenario)                                         \
	"mpicc.openmpi -O2 -g $PROGRAMS/causes/stuck_ranks.c -o app", \
		"mpirun.openmpi --mca mpi_yield_when_idle 1 -np 3 ./app " scenario, 3
#define BUILD_THREADS "gcc -O2 -g $PROGRAMS/causes/stuck_threads.c -o app"

static json_object *snapshot(const char *build, const char *command, int processes)
{
	must_run("%s || exit; tracerun -o t %s & job=$!;"
		 "for try in {1..600}; do (($(ls | grep -c ^ready) == %d)) && break; sleep 0.1; "
		 "done;"
		 "sleep 1; tracerun snapshot -o s t; status=$?; kill $job; wait; exit $status",
		 build, command, processes);

	json_object *report = report_json("s");
	assert_text(report_row(report, "summary", 0), "verdict", "it was stuck");
	return report;
}

/* The first finding whose text has `call`. */
static json_object *finding_in(json_object *report, const char *call)
{
	for (size_t i = 0; i < report_rows(report, "findings"); i++)
		if (strstr(report_text(report_row(report, "findings", i), "text"), call))
			return report_row(report, "findings", i);
	cr_assert_fail("no finding has %s: %s", call, json_object_to_json_string(report));
	return NULL;
}

Test(hangs, a_receive_with_the_wrong_tag)
{
	json_object *report = snapshot(STUCK_RANKS("wrong_tag"));
	const char *text = report_text(report_row(report, "findings", 0), "text");

	assert_contains(text, "rank 1 was still in MPI_Recv from wrong_tag");
	assert_contains(text, "a message from rank 0 with tag 8 on MPI_COMM_WORLD");
	assert_contains(text, "has tag 7");
	assert_contains(report_text(report_find(report, "stacks", "label", "ranks 0,2"), "stack"),
			"MPI_Barrier");
}

Test(hangs, a_rank_that_skips_a_collective)
{
	json_object *finding =
		finding_in(snapshot(STUCK_RANKS("skipped_collective")), "still in MPI_Allreduce");

	assert_contains(report_text(finding, "text"), "rank 2, which never entered it");
	assert_value(finding, "cause_rank", 2);
}

Test(hangs, sends_in_a_ring)
{
	json_object *first = report_row(snapshot(STUCK_RANKS("ring")), "findings", 0);

	assert_text(first, "title", "Deadlock");
	assert_text(first, "chain", "rank 0 -> rank 1 -> rank 2 -> rank 0");
}

Test(hangs, two_locks_taken_in_opposite_orders)
{
	json_object *report = snapshot(BUILD_THREADS, "./app", 1);

	assert_text(report_row(report, "findings", 0), "title", "Deadlock");
	assert_text(report_row(report, "findings", 0), "chain", "thread 0 -> thread 1 -> thread 0");
	assert_contains(report_text(finding_in(report, "thread 0 was"), "text"),
			"journal, which thread 1 took in audit");
	assert_contains(report_text(finding_in(report, "thread 1 was"), "text"),
			"accounts, which thread 0 took in main");
}

Test(hangs, a_crash_comes_first_with_its_stack)
{
	assert_count(shell_run(BUILD_THREADS " && tracerun -o t ./app crash").status, 128 + 11);

	json_object *first = report_row(report_json("t"), "findings", 0);
	assert_text(first, "kind", "crash");
	assert_text(first, "cause_site", "look_up at stuck_threads.c:10");
	assert_value(first, "cause_thread", 1);
	assert_contains(report_text(first, "chain"), "<- audit (stuck_threads.c:");
}

Test(hangs, a_crash_without_samples_is_not_taken_for_a_hang)
{
	shell_run(BUILD_THREADS " && tracerun -o t --sample off ./app crash");
	assert_text(report_row(report_json("t"), "summary", 0), "verdict", "it crashed");
}
