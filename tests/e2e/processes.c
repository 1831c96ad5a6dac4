#include "tests/support/build.h"
#include "tests/support/expect.h"
#include "tests/support/facts.h"

#include <inttypes.h>

#define AWAIT(test) "for i in $(seq 3000); do [ " test " ] && break; sleep .01; done\n"

static const char *property(const struct facts *facts, unsigned process, const char *name)
{
	return facts_property(facts_process(facts, process)->properties, name);
}

Test(processes, each_has_its_command_parent_and_status)
{
	must_run("tracerun -o trace bash -c '(exit 3); env -i /bin/false; true'");

	struct facts *facts = must_be_sound("trace");
	/* bash, its subshell, and a fork that becomes env and then false. */
	assert_count(facts->processes->len, 5);
	cr_assert_str_eq(property(facts, 1, "TRACERUN::END"), "exited with status 3");
	cr_assert_str_eq(property(facts, 3, "TRACERUN::END"), "became false");
	cr_assert_str_eq(property(facts, 4, "TRACERUN::COMMAND"), "/bin/false");
	cr_assert_str_eq(property(facts, 4, "TRACERUN::END"), "exited with status 1");
	cr_assert_eq(facts_process(facts, 2)->parent, facts_process(facts, 0));
	cr_assert_eq(facts_process(facts, 4)->parent, facts_process(facts, 3));
	assert_contains(
		must_run("otf2-print -Werror trace/traces.otf2 | grep AwaitedProcess | tail -1")
			.out,
		"false");
}

Test(processes, unusual_children_are_traced)
{
	static const char *const ways[] = { "clone",   "clone-vfork", "vfork", "syscall",
					    "forkpty", "system",      "daemon" };

	build_instrumented("core/offspring.c", "");
	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		must_run("rm -rf one two; tracerun -o one ./app %s && TRACERUN_OUTPUT=two "
			 "LD_PRELOAD=$SHIM ./app %s || exit\n" AWAIT(
				 "-e one/traces.otf2 -a -e two/traces.otf2"),
			 ways[i], ways[i]);
		cr_assert_eq(facts_calls(must_be_sound("one"), "in_child"), 1, "%s", ways[i]);
		cr_assert_eq(facts_calls(must_be_sound("two"), "in_child"), 1, "%s, preloaded",
			     ways[i]);
	}
}

Test(processes, the_last_one_out_writes_the_archive)
{
	struct outcome outcome = must_run("mkfifo gate; tracerun -o trace sh -c '(read x <gate; "
					  "exec /bin/echo late) >/dev/null 2>&1 &'\n"
					  "[ ! -e trace/traces.otf2 ] || exit\n"
					  "tracerun convert trace && exit 1\n"
					  "echo >gate\n" AWAIT("-e trace/traces.otf2"));

	assert_contains(outcome.err, "the last will write");
	assert_contains(outcome.err, "is still running; wait for it");
	assert_contains(facts_process_property(must_be_sound("trace"), "TRACERUN::COMMAND"),
			"/bin/echo late");
}

Test(processes, ranks_that_are_launched_apart_share_one_new_folder)
{
	static const char *const starters[] = { "mpirun.openmpi", "mpirun.mpich" };

	for (size_t i = 0; i < G_N_ELEMENTS(starters); i++) {
		need_command(starters[i]);
		must_run("rm -rf tracerun-* one; %s -np 3 tracerun true && mv tracerun-job-* one",
			 starters[i]);
		assert_count(must_be_sound("one")->processes->len, 3);
		must_run("rm -r one; %s -np 3 env LD_PRELOAD=$SHIM true && mv tracerun-job-* one",
			 starters[i]);
		assert_count(must_be_sound("one")->processes->len, 3);
	}
}

static uint64_t finished_calls(void)
{
	g_autofree uint64_t *counts = NULL;

	cr_assert(g_file_get_contents("finished", (char **)&counts, NULL, NULL));
	return counts[0] + counts[1] + counts[2];
}

/* Each thread may have begun one call more than it has finished. */
static void assert_no_call_lost(struct facts *facts)
{
	uint64_t calls = facts_calls(facts, "step") + facts_tally(facts->counted_calls, "step");

	cr_assert(calls >= finished_calls() && calls <= finished_calls() + 3,
		  "%" PRIu64 " calls for %" PRIu64 " finished", calls, finished_calls());
	facts_free(facts);
}

/* KILL_RUNS asks for more. */
Test(death, sigkill_at_any_time_loses_no_finished_call)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(9);

	build_instrumented("core/doomed.c", "");
	for (long run = strtol(g_getenv("KILL_RUNS") ?: "12", NULL, 10); run > 0; run--) {
		int delay = g_rand_int_range(random, 0, 1 << g_rand_int_range(random, 6, 16));

		cr_assert_eq(shell_run("tracerun --force -o trace --throttle=%s --throttle-after "
				       "20000 --throttle-time 1ms ./app %d",
				       run % 3 ? "off" : "on", delay)
				     .status,
			     137);
		assert_no_call_lost(must_be_sound("trace"));
	}
}

/* The program works on one core, so that the consumer has another. KILL_RUNS asks for more. */
Test(death, of_the_program_the_launcher_or_the_consumer_loses_no_finished_call)
{
	static const char *const kills[] = { ":", "kill -9 $!", "kill -9 -$!",
					     "pkill -9 -P $! -x trace-consumer" };
	g_autoptr(GRand) random = g_rand_new_with_seed(16);
	long runs = strtol(g_getenv("KILL_RUNS") ?: "8", NULL, 10), with_draft = 0;

	build_instrumented("core/doomed.c", "");
	for (long run = 0; run < runs; run++) {
		int life = g_rand_int_range(random, 1000, 200000);
		int moment = g_rand_int_range(random, life / 2, life + 20000);

		/* The pipe ends once all of them are gone. */
		with_draft +=
			*must_run("rm -rf trace finished\n"
				  "{ setsid tracerun -q -o trace --throttle=off ./app %d slowly &\n"
				  "  until [ -s finished ]; do sleep .001; done; sleep .%06d\n"
				  "  ls trace/.traces.partial/traces; %s; } | cat\n"
				  "for try in 1 2 3; do tracerun convert -q trace && exit; sleep "
				  ".1; done; exit 1",
				  life, moment, kills[run % G_N_ELEMENTS(kills)])
				 .out != 0;
		assert_no_call_lost(must_be_sound("trace"));
		cr_assert_str_eq(must_run("ls -A trace").out, "traces\ntraces.def\ntraces.otf2\n",
				 "run %ld", run);
	}
	cr_log_info("%ld of %ld runs were being converted at the kill", with_draft, runs);
}

Test(death, convert_finishes_a_run_that_nobody_was_left_to_and_may_be_killed_or_repeated)
{
	build_instrumented("core/doomed.c", "");
	cr_assert_eq(shell_run("TRACERUN_OUTPUT=trace LD_PRELOAD=$SHIM ./app 100000").status, 137);
	assert_contains(shell_run("tracerun -o trace true").err, "tracerun convert");

	must_run("tracerun convert trace & until [ -e trace/.traces.partial -o -e "
		 "trace/traces.otf2 ]; do :; done\n"
		 "kill -KILL $!; wait; tracerun convert trace");
	assert_no_call_lost(must_be_sound("trace"));
	assert_contains(must_run("tracerun convert trace").err, "already complete");
	cr_assert_eq(shell_run("tracerun convert .").status, 1);
	cr_assert_eq(shell_run("tracerun convert").status, 2);
}

Test(death, open_calls_are_marked_and_the_summary_says_where_each_thread_was)
{
	build_instrumented("core/stuck.c", "");
	struct outcome outcome = shell_run("tracerun -o trace --skip io ./app 1 &\n" AWAIT(
		"-e stuck") "sleep .3; kill $!; wait $!");
	struct facts *facts = must_be_sound("trace");

	cr_assert_eq(outcome.status, 143);
	assert_contains(outcome.err, "killed by signal 15");
	assert_contains(outcome.err, "): was in pthread_mutex_lock, called from solve at stuck.c:");
	assert_contains(outcome.err,
			"Pthread thread 1: was in sem_wait, called from hoard at stuck.c:");
	cr_assert_str_eq(facts_timeline(facts, 0),
			 "main{solve{pthread_create step pthread_mutex_lock!}!}!");
	cr_assert_geq(facts->seconds, 0.3, "the calls lasted until the signal");
}

Test(death, a_program_outlives_its_killed_launcher_and_writes_the_archive)
{
	must_run("mkfifo gate; tracerun -o trace sh -c 'touch ready; read x <gate' >/dev/null 2>&1 "
		 "&\n" AWAIT("-e ready") "kill -KILL $!; wait; echo >gate\n" AWAIT(
			 "-e trace/traces.otf2"));
	assert_contains(property(must_be_sound("trace"), 0, "TRACERUN::END"),
			"exited with status 0");
}

Test(death, timeout_around_mpirun_leaves_an_archive)
{
	need_command("mpirun.openmpi");
	build_instrumented("core/stuck.c", "");
	shell_run("tracerun -o trace timeout --foreground 60 mpirun.openmpi -np 1 ./app 1 "
		  "&\n" AWAIT("-e stuck") "kill -ALRM $(pgrep -P $!); wait\n" AWAIT(
			  "-e trace/traces.otf2"));
	assert_count(facts_calls(must_be_sound("trace"), "solve"), 1);
}

Test(death, a_rank_that_mpi_ends_says_where_it_was)
{
	need_command("mpirun.openmpi");
	must_run("mpicc.openmpi -g $PROGRAMS/cases/mpi_abort.c -o app");
	assert_contains(shell_run("tracerun -o trace mpirun.openmpi -np 2 ./app").err,
			"MPI Rank 1: was in MPI_Abort, called from main");
}

Test(snapshot, shows_where_a_running_job_is_and_leaves_it_alone)
{
	build_instrumented("core/stuck.c", "");
	struct outcome outcome = must_run("tracerun -q -o trace --skip io ./app 100000 &\n" AWAIT(
		"-e stuck") "tracerun snapshot trace && tracerun snapshot -q trace && kill $!; "
			    "wait");

	assert_contains(outcome.err, "): is in pthread_mutex_lock, called from solve at stuck.c:");
	assert_count(facts_calls(must_be_sound("trace/snapshot-1"), "step"), 100000);
	assert_count(facts_calls(must_be_sound("trace/snapshot-2"), "step"), 100000);
	assert_count(facts_calls(must_be_sound("trace"), "step"), 100000);
	assert_contains(shell_run("tracerun snapshot trace").err, "is over");
}

Test(snapshot, of_a_spinning_ring_is_sound)
{
	build_instrumented("core/doomed.c", "");
	must_run("tracerun -q -o trace --ring 256K --throttle=off ./app 30000000 &\n" AWAIT(
		"-s finished") "sleep .2; for i in 1 2 3 4; do tracerun snapshot trace || break; "
			       "done; kill $!; wait");
	for (int i = 1; i <= 4; i++) {
		g_autofree char *folder = g_strdup_printf("trace/snapshot-%d", i);

		cr_assert_gt(facts_calls(must_be_sound(folder), "step"), 100);
	}
}
