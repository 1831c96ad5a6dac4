#include "tests/support/build.h"
#include "tests/support/facts.h"
#include "tests/support/report.h"

#include <unistd.h>

/* Runs a copy of the installation, in a folder that the user nobody can reach. */
#define AS_NOBODY                                                                         \
	"mkdir -p own && cp -r \"$BUILD/bin\" \"$BUILD/lib\" own && chmod -R a+rwX . && " \
	"setpriv --reuid=65534 --regid=65534 --clear-groups own/bin/"

static void need_group(const char *name)
{
	need_perf_events();
	/* Context switches need no tracepoint. */
	if (!g_str_equal(name, "sched") &&
	    shell_run("cd /sys/kernel; test -d tracing/events/%s || unshare -m sh -c "
		      "'mount -t tracefs none tracing && test -d tracing/events/%s'",
		      name, name)
		    .status)
		cr_skip_test("this user cannot see the kernel's %s tracepoints", name);
	build_plain("kernel/busy.c", "-D_GNU_SOURCE -pthread");
}

static void need_nobody(void)
{
	if (geteuid())
		cr_skip_test("only root can become nobody");
	if (shell_run("grep -qx 2 /proc/sys/kernel/perf_event_paranoid").status)
		cr_skip_test("kernel.perf_event_paranoid is not 2");
	need_command("setpriv");
	need_group("sched");
}

/* Each of two threads sleeps 50 times. A loaded machine adds preemptions. */
static void assert_sleeps_are_in_their_calls(void)
{
	must_be_sound("trace");
	cr_assert_str_eq(
		must_run("otf2-print trace/traces.otf2 | awk '"
			 "/^ENTER.*usleep/ { inside[$2] = 1 } /^LEAVE/ { inside[$2] = 0 } "
			 "/CPU state.*UINT64; 1\\)/ && inside[$2] == 1 { count++; inside[$2] = 2 } "
			 "END { print (count >= 90) }'")
			.out,
		"1\n");

	json_object *report = report_json("trace");
	json_object *sleeps = report_find(report, "off_cpu", "call", "usleep");
	cr_assert_geq(report_number(sleeps, "context_switches"), 100);
	cr_assert_gt(report_number(sleeps, "sleeping_seconds"), 0.15);
	for (size_t i = 0; i < 2; i++)
		cr_assert_geq(report_number(report_row(report, "threads", i), "context_switches"),
			      50);
}

Test(kernel, sleeps_show_inside_their_calls)
{
	need_group("sched");
	assert_contains(must_run("tracerun -o trace --kernel sched ./app sleep").err,
			"1 collector used");
	assert_sleeps_are_in_their_calls();
}

Test(kernel, an_ordinary_user_gets_switches_and_the_remedy_for_the_rest)
{
	need_nobody();

	const char *told =
		must_run(AS_NOBODY "tracerun -q -o trace --kernel sched,irq ./app sleep").err;
	assert_contains(told, "--kernel irq is left out");
	assert_contains(told, "kernel.perf_event_paranoid=-1");
	assert_sleeps_are_in_their_calls();
}

Test(kernel, a_preloaded_program_starts_its_own_collector)
{
	need_group("sched");
	must_run("TRACERUN_KERNEL=' Sched,\r\n' TRACERUN_OUTPUT=trace LD_PRELOAD=\"$SHIM\" ./app "
		 "sleep");
	assert_sleeps_are_in_their_calls();
}

Test(kernel, preemption_is_noise_and_names_who_took_the_cpu)
{
	need_group("irq");
	must_run("tracerun -q -o trace --kernel sched ./app compete");

	json_object *report = report_json("trace");
	json_object *noise = report_row(report, "noise", 0);
	cr_assert_gt(report_number(noise, "preempted_seconds"), 0.02);
	cr_assert_geq(report_number(noise, "noise_seconds"),
		      report_number(noise, "preempted_seconds"));
	cr_assert_str_neq(report_text(noise, "preempted_by"), "");
	cr_assert_gt(report_number(report_row(report, "threads", 0), "preempted_seconds"), 0);
}

Test(kernel, each_group_gives_events_in_every_format)
{
	static const char *const names[] = { "irq: softirq net_rx", "syscalls: fsync",
					     "timers: hrtimer", "net: send on lo" };

	need_group("irq");
	must_run(
		"tracerun -q -o trace --kernel "
		"sched,irq,syscalls,timers,net,fs,timer:hrtimer_start sh -c './app everything; :'");
	must_be_sound("trace");

	json_object *report = report_json("--top 0 trace");
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		cr_assert_geq(
			report_number(report_find(report, "kernel", "name", names[i]), "count"), 1);
	report_find(report, "kernel", "name", "sched: fork");
	report_find(report, "kernel", "name", "tracepoint: timer:hrtimer_start");
	assert_value(report_find(report, "kernel", "name", "syscalls: clock_nanosleep"), "count",
		     50);
	if (!shell_run("df -T . | grep -qE ' (ext4|xfs|btrfs) '").status)
		assert_contains(must_run("tracerun report --format csv --table kernel trace").out,
				"fs: ");
	assert_contains(must_run("tracerun report --format html trace").out, "off CPU: sleeping");

	const char *exported =
		must_run("tracerun export --format json -o out.json trace && cat out.json").out;
	assert_contains(exported, "Master thread (off CPU)");
	assert_contains(exported, "\"clock_nanosleep\"");
}

Test(kernel, four_ranks_share_one_collector)
{
	need_group("sched");
	need_command("mpirun.mpich");
	must_run("mpirun.mpich -np 4 tracerun -q --keep-raw -o trace --kernel sched sh -c "
		 "'touch ready.$$; until [ $(ls ready.* | wc -l) = 4 ]; do sleep 0.05; done; exec "
		 "./app sleep'");

	struct facts *facts = must_be_sound("trace");
	assert_lacks(facts_process_property(facts, "TRACERUN::NOTE"), "collector");
	assert_contains(must_run("tracerun convert trace").err, "1 collector used");
	cr_assert_geq(report_number(report_find(report_json("--top 0 trace"), "off_cpu", "call",
						"usleep"),
				    "context_switches"),
		      400);
}

Test(kernel, lost_records_are_counted)
{
	need_group("raw_syscalls");
	assert_contains(must_run("tracerun -o trace --kernel syscalls --kernel-buffer 4K sh -c "
				 "'./app 200000; sleep 0.6'")
				.err,
			"kernel records were lost; raise --kernel-buffer");
	must_be_sound("trace");
}

Test(kernel, the_size_limit_holds)
{
	need_group("raw_syscalls");
	assert_contains(
		must_run("tracerun -o trace --kernel syscalls --max-size 128K ./app 20000").err,
		"raise --max-size");
	must_be_sound("trace");
}

Test(kernel, the_collector_ends_when_the_whole_job_is_killed)
{
	need_group("sched");
	shell_run("tracerun -q -o trace --kernel sched sh -c 'sleep 0.01; kill -9 $PPID $$'");
	must_run("for try in $(seq 200); do ls -l /proc/[0-9]*/fd 2>/dev/null | grep -q "
		 "\"$PWD/trace/raw\" || exit 0; sleep 0.1; done; exit 1");
	assert_lacks(must_run("tracerun convert trace").err, "collector was killed");
	cr_assert_gt(facts_tally(must_be_sound("trace")->metrics, "CPU state"), 2);
}

Test(kernel, an_unknown_name_is_refused_with_the_nearest)
{
	struct outcome refused = shell_run("tracerun -o trace --kernel irq,shed touch ran");

	assert_count(refused.status, 125);
	assert_contains(refused.err, "no group or tracepoint \"shed\"; the nearest are sched");
	must_run("test ! -e ran -a ! -e trace");
	need_group("irq");
	assert_contains(shell_run("tracerun --kernel sched:sched_swich true").err,
			"sched:sched_switch");
}
