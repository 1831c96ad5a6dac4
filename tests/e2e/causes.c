/* With no options, the first finding names the function that was planted to hold a program up. */
#include "tests/support/report.h"

#define BUILD "-O2 -g -w $PROGRAMS/causes/"
#define RANKS                                    \
	"mpicc.openmpi " BUILD "ranks.c -o app", \
		"mpirun.openmpi --bind-to none --mca mpi_yield_when_idle 1 -np 3 ./app"
#define THREADS "gcc " BUILD "threads.c -o app", "./app"
#define FUTEXES "g++ -std=c++20 " BUILD "futexes.cpp -o app", "./app"
#define TEAM "gcc -fopenmp " BUILD "team.c -o app", "./app"

static json_object *trace(const char *build, const char *start, const char *scenario)
{
	must_run("%s && tracerun -o t %s %s", build, start, scenario);
	return report_json("t");
}

/* A busy machine changes how much would be saved, but never to more than the run. */
static json_object *assert_cause(json_object *report, const char *cause, const char *wait)
{
	json_object *first = report_row(report, "findings", 0);
	double promised = 0;

	assert_contains(report_text(first, "cause"), cause);
	cr_assert_gt(report_number(first, "saving_seconds"), 0.05);
	if (wait)
		report_find(report, "waits", "kind", wait);
	for (size_t i = 0; i < report_rows(report, "findings"); i++)
		promised +=
			fmax(report_number(report_row(report, "findings", i), "saving_seconds"), 0);
	cr_assert_leq(promised, report_number(report_row(report, "summary", 0), "seconds"));
	return first;
}

#define RANK_TEST(scenario, wait)                                                            \
	Test(causes_in_mpi, scenario)                                                        \
	{                                                                                    \
		json_object *first = assert_cause(trace(RANKS, #scenario), "culprit", wait); \
		assert_value(first, "cause_rank", 1);                                        \
	}

RANK_TEST(scan, "early_scan")
RANK_TEST(vector, "wait_at_nxn")
RANK_TEST(broadcast, "late_broadcast")
RANK_TEST(neighbours, "wait_for_neighbours")
RANK_TEST(synchronous, "late_receiver")
RANK_TEST(probing, "late_sender")
RANK_TEST(napping, "wait_at_barrier")
RANK_TEST(epochs, "wait_for_epoch")
RANK_TEST(files, "wait_at_file")

Test(causes_in_mpi, start_up_is_told_from_the_time_loop)
{
	json_object *first = assert_cause(trace(RANKS, "startup"), "culprit", NULL);

	assert_contains(report_text(first, "text"), "once, during start-up");
}

Test(causes_in_mpi, one_stall_is_told_from_a_habit)
{
	json_object *first = assert_cause(trace(RANKS, "stall"), "culprit", NULL);

	assert_contains(report_text(first, "text"), "holds up 2 ranks, once, ");
	assert_contains(report_text(first, "text"), " into the run");
}

Test(causes_in_mpi, ranks_on_one_core_are_in_the_summary)
{
	json_object *report =
		trace("mpicc.openmpi " BUILD "ranks.c -o app",
		      "mpirun.openmpi --bind-to none -np 3 taskset -c 0 ./app", "healthy");

	assert_contains(report_text(report_row(report, "summary", 0), "crowding"),
			"ranks 0-2 were bound to the same core");
}

#define CAUSE_TEST(suite, program, scenario, wait)                        \
	Test(suite, scenario)                                             \
	{                                                                 \
		assert_cause(trace(program, #scenario), "culprit", wait); \
	}

CAUSE_TEST(causes_in_threads, THREADS, barrier, "thread_barrier")
CAUSE_TEST(causes_in_threads, THREADS, rwlock, NULL)
CAUSE_TEST(causes_in_threads, THREADS, turns, "condition_wait")
CAUSE_TEST(causes_in_threads, THREADS, c11, "condition_wait")
CAUSE_TEST(causes_in_threads, THREADS, events, "channel_wait")
CAUSE_TEST(causes_in_processes, THREADS, shared_barrier, "thread_barrier")
CAUSE_TEST(causes_in_processes, THREADS, shared_condition, "condition_wait")
CAUSE_TEST(causes_in_processes, THREADS, shared_semaphore, "semaphore_wait")
CAUSE_TEST(causes_in_processes, THREADS, shared_lock, NULL)
CAUSE_TEST(causes_in_processes, THREADS, socket_poll, "channel_wait")
CAUSE_TEST(causes_in_futexes, FUTEXES, barrier, "futex_wait")
CAUSE_TEST(causes_in_futexes, FUTEXES, latch, "futex_wait")
CAUSE_TEST(causes_in_openmp, TEAM, uneven, "openmp_barrier")
CAUSE_TEST(causes_in_openmp, TEAM, between, NULL)
CAUSE_TEST(causes_in_openmp, TEAM, critical, NULL)
CAUSE_TEST(causes_in_openmp, TEAM, tasks, NULL)

Test(causes_in_threads, a_wait_names_its_object_and_who_ended_it)
{
	json_object *wait = report_find(trace(THREADS, "c11"), "waits", "kind", "condition_wait");

	assert_text(wait, "object", "c11_changed");
	assert_value(wait, "thread", 0);
	assert_value(wait, "cause_thread", 1);
}

Test(causes_in_threads, inclusive_time_has_the_calls_beneath)
{
	json_object *report = trace(THREADS, "condition");
	double waiting = report_number(report_find(report, "regions", "name", "pthread_cond_wait"),
				       "inclusive_seconds");

	cr_assert_gt(waiting, 0.1);
	cr_assert_geq(
		report_number(report_find(report, "regions", "name", "main"), "inclusive_seconds"),
		waiting);
}

Test(causes_in_futexes, an_inlined_template_has_a_short_name_and_the_wait_a_line_of_the_program)
{
	json_object *first = assert_cause(trace(FUTEXES, "async"), "inlined", NULL);

	assert_contains(report_text(first, "text"), "inlined (futexes.cpp:");
	assert_contains(report_text(first, "chain"), "(futexes.cpp:");
}

Test(causes_in_processes, the_slow_stage_of_a_shell_pipeline)
{
	must_run("seq 2000000 >in && tracerun -o t sh -c 'cat in | gzip -9 | wc -c'");
	assert_text(assert_cause(report_json("t"), "gzip", "channel_wait"), "kind", "slow_stage");
}

Test(causes_in_processes, a_wait_for_the_outside_is_not_called_healthy)
{
	must_run("(sleep 0.5; echo) | tracerun -o t bash -c 'read -t 5'");

	json_object *report = report_json("t");
	assert_text(report_row(report, "findings", 0), "kind", "outside_wait");
	assert_lacks(report_text(report_row(report, "summary", 0), "verdict"), "healthy");
}
