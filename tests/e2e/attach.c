/* `tracerun attach` says where each thread of a running process is, and leaves it as it was. */
#include "tests/support/mpi.h"

#undef assert_text
#include "tests/support/report.h"

#include <unistd.h>

#define AWAIT_READY "timeout 60 sh -c 'until [ -e ready ]; do sleep .02; done'; sleep .3; "
#define START "rm -f ready in; mkfifo in; ./app <in >said & app=$!; exec 5>in; " AWAIT_READY
#define FINISH "; exec 5>&-; wait $app && cat said"

static void need_attach(void)
{
#ifndef __x86_64__
	cr_skip_test("attach works only on x86-64");
#endif
	need_perf_events();
}

static void build(const char *flags)
{
	need_attach();
	must_run("gcc -g %s -pthread $PROGRAMS/attach/settled.c -o app", flags);
}

static void assert_stack(json_object *report, const char *who, const char *pattern)
{
	const char *stack = report_text(report_find(report, "stacks", "label", who), "stack");

	cr_assert(g_pattern_match_simple(pattern, stack), "%s is in %s", who, stack);
}

Test(attach, finds_each_thread_on_and_off_the_cpu)
{
	static const char *const builds[] = { "-O2", "-O0", "-O2 -fno-omit-frame-pointer -no-pie" };

	for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
		build(builds[i]);
		cr_assert_str_eq(
			must_run(START "tracerun attach -f -o trace --for 0.5s $app 5>&-" FINISH)
				.out,
			"well\n");
		must_be_sound("trace");

		json_object *report = report_json("trace");
		assert_stack(report, "thread 0", "read from main at settled.c:65");
		assert_stack(report, "thread 1", "last sampled in crunch (*) <- compute (*)");
		assert_stack(report, "thread 2",
			     "pthread_mutex_lock from take_lock at settled.c:34 <- contend (*)");
		assert_stack(report, "thread 3", "epoll_wait from await_input at settled.c:51");
		assert_value(report_find(report, "regions", "name", "read"), "calls", 0);
		cr_assert_geq(report_number(report_find(report, "regions", "name", "read"),
					    "exclusive_seconds"),
			      0.45);
		assert_contains(report_text(report_row(report, "summary", 0), "verdict"),
				"but not who waits for whom");
	}
}

Test(attach, an_interrupt_leaves_an_archive_and_a_kill_leaves_spools)
{
	const char *script = START
		"tracerun attach -o %s $app 5>&- 2>told & t=$!; "
		"timeout 60 sh -c 'until grep -q attached told; do sleep .02; done'; sleep 1; "
		"kill -%s $t; wait $t; %s" FINISH;

	build("-O2");
	cr_assert_str_eq(
		must_run(script, "stopped", "INT", "rm told; [ ! -e stopped/raw ] || echo raw").out,
		"well\n");
	assert_count(facts_calls(must_be_sound("stopped"), "epoll_wait"), 1);
	cr_assert_str_eq(must_run(script, "killed", "KILL", "tracerun convert killed").out,
			 "well\n");
	assert_count(facts_calls(must_be_sound("killed"), "epoll_wait"), 1);
}

Test(attach, ends_with_its_process)
{
	need_attach();
	must_run("sleep 0.7 & timeout 60 tracerun attach -o trace $!");
	assert_count(facts_calls(must_be_sound("trace"), "*nanosleep"), 1);
	assert_count(report_rows(report_json("trace"), "stacks"), 0);
}

MPI_TEST(attach, a_starter_stands_for_its_ranks_and_each_ones_call_is_shown)
{
	need_attach();

	/* Where PoCL is installed, hwloc would add its threads. */
	const char *told =
		must_run("$MPICC -g -O2 $PROGRAMS/attach/stuck.c -o app && mkfifo go; "
			 "HWLOC_COMPONENTS=-opencl $MPIRUN -np 3 ./app & job=$!; " AWAIT_READY
			 "tracerun attach -o trace --for 1 $job; : >go; wait $job")
			.err;
	assert_contains(told, "attached to 3 processes");
	assert_count(must_be_sound("trace")->ranks, 3);

	json_object *report = report_json("trace");
	assert_stack(report, "rank 0", "MPI_Recv from fetch at stuck.c:10 <- main (*)");
	assert_stack(report, "rank 1", "MPI_Barrier from main at stuck.c:27");
	assert_stack(report, "rank 2", "open* from main at stuck.c:24");
	assert_count(report_rows(report, "stacks"), 3);
}

Test(attach, refuses_with_the_cause_and_leaves_no_folder)
{
	need_attach();
	assert_contains(shell_run("tracerun attach -o trace app").err, "\"app\" is no process id");
	assert_contains(shell_run("tracerun attach -o trace 2147483647").err,
			"there is no process");
	assert_contains(shell_run("tracerun attach -o trace --for soon $$").err, "such as 30s");
	/* It runs a command with perf events forbidden. */
	must_run("gcc -w $PROGRAMS/observe/awkward.c -o awkward");
	assert_contains(shell_run("./awkward tracerun attach -o trace $$").err,
			"kernel.perf_event_paranoid=2");
	if (!getuid()) {
		/* A copy, since the other user may have no way into the build's folder. */
		must_run("cp -a $BUILD/bin $BUILD/lib* . && chmod -R a+rX .");
		assert_contains(
			shell_run("setpriv --reuid 65534 bin/tracerun attach -o trace $$").err,
			"belongs to another user");
	}
	must_run("[ ! -e trace ]");
}
