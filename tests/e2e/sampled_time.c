/* A sample stands only for CPU time, and that in the kernel goes to the code that caused it. The
 * programs measure their own CPU time, so a busy machine adds only to "(waiting for a CPU)". */
#include "tests/support/facts.h"
#include "tests/support/report.h"

#define ELSEWHERE "gcc -O1 -g -pthread $PROGRAMS/observe/elsewhere.c -o app "
#define DENY_PERF "gcc $PROGRAMS/observe/awkward.c -o deny && ./deny "

static json_object *region(json_object *report, const char *name)
{
	return report_find(report, "regions", "name", name);
}

static json_object *full_report(void)
{
	must_be_sound("t");
	return report_json("--table all --top 0 t");
}

/* For times that include waiting for a CPU. */
static void assert_busy_for(json_object *report, json_object *row, const char *key, double seconds,
			    double tolerance)
{
	double kept_waiting = 0;

	for (size_t i = 0; i < report_rows(report, "regions"); i++)
		if (!strcmp(report_text(report_row(report, "regions", i), "name"),
			    "(waiting for a CPU)"))
			kept_waiting += report_number(report_row(report, "regions", i),
						      "exclusive_seconds");
	assert_near(row, key, seconds + kept_waiting / 2, tolerance + kept_waiting / 2);
}

static void assert_inclusive(json_object *report, const char *name, double seconds,
			     double tolerance)
{
	assert_busy_for(report, region(report, name), "inclusive_seconds", seconds, tolerance);
}

static void assert_sleep_is_apart(double tolerance)
{
	json_object *report = full_report(), *thread = report_row(report, "threads", 0);

	assert_near(region(report, "compute"), "exclusive_seconds", 0.2, tolerance);
	cr_assert_geq(report_number(region(report, "(off CPU)"), "exclusive_seconds"), 0.45);
	cr_assert_geq(report_number(thread, "other_seconds"), 0.45);
	assert_busy_for(report, thread, "compute_seconds", 0.2, 0.06);
}

Test(sampled_time, sleep_in_an_unwrapped_call_is_off_the_cpu)
{
	must_run(ELSEWHERE "&& tracerun -o t --sample 1000 ./app sleeps");
	assert_sleep_is_apart(0.04);
	assert_contains(must_run("tracerun report --format html t").out, "(off CPU)");
}

Test(sampled_time, it_is_so_without_perf_events)
{
	must_run(ELSEWHERE "&& " DENY_PERF "tracerun -o t --sample 1000 ./app sleeps");
	assert_sleep_is_apart(0.1);
}

Test(sampled_time, an_instrumented_function_has_its_sleep_beneath_it)
{
	must_run(ELSEWHERE "-finstrument-functions && tracerun -o t --sample 1000 ./app sleeps");

	json_object *report = full_report();
	cr_assert_geq(report_number(region(report, "doze"), "inclusive_seconds"), 0.5);
	assert_near(region(report, "doze"), "exclusive_seconds", 0, 0.02);
	assert_near(region(report, "compute"), "exclusive_seconds", 0.2, 0.04);
}

Test(sampled_time, an_exported_slice_is_no_longer_than_its_samples)
{
	must_run(ELSEWHERE "&& tracerun -o t --sample 1000 ./app sleeps && "
			   "tracerun export --format json -o t.json t");

	json_object *events = report_json_from("cat t.json");
	double begin = 0, total = 0;
	int depth = 0;
	for (size_t i = 0; i < report_rows(events, "traceEvents"); i++) {
		json_object *event = report_row(events, "traceEvents", i);
		const char *phase = report_text(event, "ph");

		if (!strcmp(phase, "B") &&
		    (depth || !strcmp(report_text(event, "name"), "compute")))
			begin = depth++ ? begin : report_number(event, "ts");
		else if (!strcmp(phase, "E") && depth && !--depth)
			total += report_number(event, "ts") - begin;
	}
	cr_assert_float_eq(total / 1e6, 0.22, 0.08);
}

static void need_deferred_timers(void)
{
	if (shell_run("printf '5.16\\n%%s\\n' $(uname -r) | sort -VC").status)
		cr_skip_test("this kernel's CPU timers would interrupt system calls");
}

static void assert_kernel_time_is_charged(double tolerance)
{
	json_object *report = full_report();

	assert_inclusive(report, "compute", 0.2, tolerance);
	cr_assert_geq(report_number(region(report, "populate"), "inclusive_seconds"), 0.4);
	cr_assert_geq(report_number(region(report, "touch"), "inclusive_seconds"), 0.4);
}

Test(sampled_time, system_calls_and_page_faults_go_to_their_cause)
{
	need_deferred_timers();
	must_run(ELSEWHERE "&& tracerun -o t --sample 1000 ./app kernel");
	assert_kernel_time_is_charged(0.05);
	must_run("tracerun export --format folded -o f t && "
		 "awk '/populate/ { n += $NF } END { exit n < 400 }' f");
}

Test(sampled_time, they_do_without_perf_events)
{
	need_deferred_timers();
	must_run(ELSEWHERE "&& " DENY_PERF "tracerun -o t --sample 1000 ./app kernel");
	assert_kernel_time_is_charged(0.12);
}

Test(sampled_time, a_tick_in_the_kernel_does_not_restart_an_interrupted_call)
{
	must_run(ELSEWHERE "&& tracerun -o t --sample 1000 ./app alarms");
	cr_assert_gt(facts_calls(must_be_sound("t"), "read"), 0);
}

Test(sampled_time, a_librarys_constructor_is_sampled)
{
	must_run("gcc -O1 -g -shared -fPIC -DLIBRARY $PROGRAMS/observe/elsewhere.c -o early.so "
		 "&& " ELSEWHERE
		 "-Wl,--no-as-needed ./early.so && tracerun -o t --sample 1000 ./app nothing");
	assert_inclusive(full_report(), "set_up", 0.2, 0.04);
}

Test(sampled_time, sampling_goes_on_when_libc_starts_the_first_thread)
{
	must_run(ELSEWHERE "&& tracerun -o t --sample 1000 ./app aio");
	assert_inclusive(full_report(), "compute", 0.2, 0.04);
	must_run("tracerun -f -o t --sample 1000 ./app timer");

	json_object *report = full_report();
	assert_inclusive(report, "compute", 0.2, 0.04);
	assert_inclusive(report, "on_timer", 0.1, 0.03);
}
