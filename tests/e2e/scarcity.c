/* With few descriptors or processes, or little memory, tracerun ends, and loses nothing. */
#include "tests/support/expect.h"
#include "tests/support/facts.h"

#include <unistd.h>

#define WRITES "dd if=/dev/zero of=/dev/null bs=1 count=50 status=none"
#define LIMITED "timeout -s KILL 60 prlimit "

Test(scarcity, few_descriptors_give_a_trace_or_a_reason)
{
	for (int most = 4; most <= 16; most++) {
		struct outcome outcome =
			shell_run(LIMITED "--nofile=%d tracerun -f -o trace " WRITES, most);

		if (outcome.status) {
			assert_count(outcome.status, 125);
			assert_contains(outcome.err, "ulimit -n");
			continue;
		}
		must_run("tracerun convert trace");
		assert_count(facts_calls(must_be_sound("trace"), "write"), 50);
	}
	must_run("test -e trace/traces.otf2");
}

Test(scarcity, a_preloaded_program_runs_with_few_descriptors)
{
	for (int most = 4; most <= 10; most++)
		cr_assert_str_eq(
			must_run(LIMITED "--nofile=%d env LD_PRELOAD=$SHIM /bin/echo ran", most)
				.out,
			"ran\n");
}

Test(scarcity, a_low_soft_limit_is_the_programs_alone)
{
	cr_assert_str_eq(must_run(LIMITED "--nofile=4: tracerun -o trace sh -c 'ulimit -n'").out,
			 "4\n");
	must_be_sound("trace");
}

Test(scarcity, convert_keeps_the_spools_unless_it_had_enough_descriptors)
{
	must_run("tracerun --no-convert -o job sh -c '" WRITES "; cat /dev/null; echo | sort; ls'\n"
		 "tracerun convert -o whole job");
	for (int most = 4; most <= 16; most++) {
		int status = shell_run("rm -rf trace; cp -r job trace\n" LIMITED
				       "--nofile=%d tracerun convert trace",
				       most)
				     .status;

		cr_assert_leq(status, most < 11, "under %d", most);
		if (status)
			must_run("tracerun convert trace");
		assert_same_events("whole", "trace");
	}
}

Test(scarcity, little_memory_costs_neither_the_status_nor_the_events)
{
	for (int kilobytes = 8000; kilobytes <= 24000;
	     kilobytes += kilobytes < 11000 ? 100 : 1000) {
		struct outcome outcome = shell_run(
			LIMITED "--as=%d000 tracerun -f -o trace sh -c 'touch ran; " WRITES
				"; exit 3'",
			kilobytes);

		if (shell_run("rm ran").status)
			continue;
		cr_assert_eq(outcome.status, 3, "under %d kB: %s", kilobytes, outcome.err);
		assert_lacks(outcome.err, "statically linked");
		must_run("tracerun convert trace");
		assert_count(facts_calls(must_be_sound("trace"), "write"), 50);
	}
	must_run("test -e trace/traces.otf2");
}

Test(scarcity, closed_standard_descriptors_stay_closed_and_spoil_nothing)
{
	must_run("echo 'int main(void) { return 0; }' | gcc -static -x c - -o app\n"
		 "tracerun -o trace sh -c './app; for fd in 0 1 2; do "
		 "[ -e /proc/$$/fd/$fd ] && exit 1; done; " WRITES " || :' <&- >&- 2>&- &&\n"
		 "tracerun --keep-raw -o other --spool-dir /dev/null/x true 2>&- &&\n"
		 "tracerun convert other <&- >&- 2>&-");
	must_be_sound("trace");
	must_be_sound("other");
}

/* Root has no limit on processes, and another user may not be able to reach the build. */
Test(scarcity, few_processes_are_enough_or_give_a_reason)
{
	if (geteuid() != 0)
		cr_skip_test("only root can become a user that has no other processes");
	must_run("cp -r $BUILD/bin $BUILD/lib .; chmod -R a+rwX .");

	g_autofree char *as_user = g_strdup_printf(
		"timeout -s KILL 60 setpriv --reuid %d --regid 65534 --clear-groups prlimit",
		2000000 + getpid());
	assert_count(shell_run("%s --nproc=1 bin/tracerun -o trace true", as_user).status, 125);
	must_run("%s --nproc=2 bin/tracerun -o trace " WRITES, as_user);
	assert_count(facts_calls(must_be_sound("trace"), "write"), 50);
	must_run("alone='%s --nproc=1 bin/tracerun'; $alone export -o a.json trace &&\n"
		 "$alone export --format optrack -o logs trace && $alone import optrack -o back "
		 "logs",
		 as_user);
	assert_count(facts_calls(facts_read("back"), "write"), 50);
}
