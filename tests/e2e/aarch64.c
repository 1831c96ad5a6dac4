/* The recorder, cross-built and run under qemu-user. This machine's tracerun does the rest. */
#include "tests/support/expect.h"
#include "tests/support/facts.h"

#define QEMU "qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_PRELOAD=$BUILD/aarch64/lib/libshim.so "

static void build_shim(void)
{
	need_command("aarch64-linux-gnu-gcc");
	need_command("qemu-aarch64");
	must_run("flock $BUILD make -s -C $SOURCE shim CC=aarch64-linux-gnu-gcc "
		 "BUILD=$BUILD/aarch64 WERROR=-Werror");
}

/* The job is started as the shim would have it done. That leaves a placeholder on this machine's
 * clock, which is not qemu's. */
static struct facts *trace(const char *source, const char *variables, const char *arguments)
{
	must_run("aarch64-linux-gnu-gcc -O1 -g -D_GNU_SOURCE -finstrument-functions $PROGRAMS/%s "
		 "-o app && rm -rf trace && "
		 "%s TRACERUN_OUTPUT=trace tracerun --shim-join $$ && rm trace/raw/*.spool",
		 source, variables);

	struct outcome outcome = shell_run(QEMU "-E TRACERUN_JOB=$PWD/trace ./app %s", arguments);
	cr_assert(outcome.status == 0 || g_str_has_prefix(source, "cases/die_"), "%s gave %d: %s",
		  source, outcome.status, outcome.err);
	must_run("tracerun convert trace");
	return must_be_sound("trace");
}

Test(aarch64, the_recorder_passes_its_core_cases)
{
	build_shim();

	struct facts *facts = trace("core/locks.c", "", "100");
	assert_count(facts_records(facts, "ThreadAcquireLock"), 1200);
	assert_count(facts_tally(facts->call_sites, "pthread_spin_lock from work at locks.c:29"),
		     200);

	facts = trace("cases/signal_timer.c", "", "");
	assert_count(facts_calls(facts, "step"), 500000);
	assert_count(facts_io(facts, "loop.dat").written, 20000);

	facts = trace("cases/longjmp_unwind.c", "", "");
	assert_count(facts_calls(facts, "descend"), 100000);
	assert_contains(facts_timeline(facts, 0), "descend^}^}^}^}^}^}^}^}^}^} attempt{");

	facts = trace("core/recursion.c", "TRACERUN_THROTTLE_AFTER=0 TRACERUN_THROTTLE_TIME=1s",
		      "");
	assert_count(facts_calls(facts, "branch") + facts_tally(facts->counted_calls, "branch"),
		     (1 << 19) - 1);
	cr_assert_gt(facts_tally(facts->counted_calls, "branch"), 0);

	assert_count(facts_io(trace("cases/fork_no_exec.c", "", ""), "shared.dat").written, 135);
	assert_count(facts_calls(trace("cases/swapcontext_coroutines.c", "", ""), "yield"), 200);
	assert_count(facts_calls(trace("cases/thread_exit_cancel.c", "", ""), "cleanup"), 3);
	assert_count(facts_calls(trace("cases/die_sigkill.c", "", ""), "work"), 1000);
	assert_count(facts_calls(trace("core/offspring.c", "", "vfork"), "in_parent"), 1);
}
