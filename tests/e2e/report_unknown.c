/* Time that a trace cannot vouch for is never called the program's work. */
#include "tests/support/build.h"
#include "tests/support/report.h"
#include "tests/support/script.h"

static json_object *summary_of(json_object *report)
{
	return report_row(report, "summary", 0);
}

static void assert_no_finding(json_object *report, const char *kind)
{
	for (size_t i = 0; i < report_rows(report, "findings"); i++)
		cr_assert_str_neq(report_text(report_row(report, "findings", i), "kind"), kind);
}

/* The program only sleeps, so nearly all that is known of it must be sleep. */
static void assert_only_sleep_is_known(const char *trace)
{
	json_object *report = report_json(trace);

	cr_assert_gt(report_number(summary_of(report), "unknown_seconds"), 0.25);
	for (size_t i = 0; i < report_rows(report, "threads"); i++)
		cr_assert_lt(report_number(report_row(report, "threads", i), "compute_seconds"),
			     0.2);
}

Test(report_unknown, a_pause_stops_every_thread_until_its_next_event)
{
	script_build("t", "process; note 'recording was paused for part of the run';"
			  "0 enter main; 10 off; 90 on; 100 leave;"
			  "thread; 0 call solve 5; 95 call solve 100");

	json_object *report = report_json("t");
	json_object *worker = report_find(report, "threads", "label", "thread 1");
	assert_value(summary_of(report), "unknown_seconds", 0.165);
	assert_value(summary_of(report), "compute_share", 1);
	assert_value(worker, "unknown_seconds", 0.085);
	assert_value(worker, "compute_seconds", 0.015);
	assert_value(report_find(report, "regions", "name", "main"), "exclusive_seconds", 0.020);
	assert_value(report_find(report, "critical_path", "name", "main"), "share", 1);
	assert_text(report_row(report, "critical_path", 0), "kind", "unknown");
	assert_value(report_row(report, "efficiency", 0), "parallel", 1);
	assert_contains(report_text(report_row(report, "notes", 0), "text"),
			"Not recorded: 165 ms");
}

Test(report_unknown, what_a_ring_a_size_limit_or_a_pause_left_out_is_unknown)
{
	build_plain("core/dozing.c", "");
	must_run("tracerun -o ring --ring 64K ./app 12000");
	assert_only_sleep_is_known("ring");
	assert_text(report_row(report_json("ring"), "findings", 0), "kind", "sleep");
	shell_run("tracerun -o full --max-size 64K ./app 12000");
	assert_only_sleep_is_known("full");
	must_run("tracerun -o paused --paused ./app 6000");
	assert_only_sleep_is_known("paused");
	assert_count(report_rows(report_json("paused"), "findings"), 0);
}

Test(report_unknown, a_killed_child_is_not_at_work_until_it_is_reaped)
{
	build_plain("core/dozing.c", "");
	must_run("tracerun -o t ./app 1 killed");
	assert_only_sleep_is_known("t");
}

Test(report_unknown, calls_that_were_left_out_are_not_own_code)
{
	build_plain("core/dozing.c", "");
	must_run("tracerun -o t --skip wait ./app 2000");

	json_object *report = report_json("t");
	cr_assert(isnan(report_number(summary_of(report), "compute_share")));
	cr_assert(isnan(report_number(summary_of(report), "sleep_share")));
	cr_assert(isnan(report_number(report_row(report, "efficiency", 0), "parallel")));
	assert_near(summary_of(report), "other_share", 1, 0.01);
	assert_text(report_row(report, "critical_path", 0), "kind", "other");
	assert_no_finding(report, "hot_spot");
}

Test(report_unknown, every_table_agrees_on_sleep)
{
	script_build("t", "process; 0 call solve 1; 1 call sleep 100");
	script_build("u", "process; 0 call solve 1; 1 call sleep 50");

	json_object *report = report_json("t");
	json_object *diff = report_json_from("tracerun diff --format json t u");
	assert_value(summary_of(report), "compute_share", 0.01);
	assert_value(summary_of(report), "sleep_share", 0.99);
	assert_value(report_find(report, "findings", "kind", "sleep"), "share", 0.99);
	assert_value(report_row(report, "threads", 0), "sleep_seconds", 0.099);
	assert_value(report_row(report, "efficiency", 0), "sleep_share", 0.99);
	assert_value(report_find(diff, "activities", "name", "asleep"), "change_seconds", -0.05);
}

Test(report_unknown, a_gap_does_not_pair_the_calls_of_different_rounds)
{
	script_build("t", "rank; repeat 10 10; 0 enter MPI_Recv; 3 recv 1 0 8; 3 leave;"
			  "4 enter MPI_Barrier; 6 barrier; 6 leave; done;"
			  "rank; 0 off; 50 on; repeat 5 10; 52 enter MPI_Send; 52 send 0 0 8;"
			  "53 leave; 55 enter MPI_Barrier; 56 barrier; 56 leave; done");

	json_object *report = report_json("t");
	assert_count(report_rows(report, "waits"), 2);
	assert_value(report_find(report, "waits", "kind", "late_sender"), "seconds", 0.010);
	assert_value(report_find(report, "waits", "kind", "wait_at_barrier"), "seconds", 0.005);
}

Test(report_unknown, a_wait_within_the_clocks_uncertainty_is_left_out)
{
	script_build("t", "rank; 0 enter MPI_Barrier; 2 barrier; 2 leave;"
			  "10 enter MPI_Barrier; 21 barrier; 21 leave;"
			  "rank; property TRACERUN::CLOCK_UNCERTAINTY 2000000;"
			  "1 enter MPI_Barrier; 2 barrier; 2 leave;"
			  "20 enter MPI_Barrier; 21 barrier; 21 leave");

	json_object *report = report_json("t");
	assert_value(report_row(report, "waits", 0), "count", 1);
	assert_value(report_row(report, "waits", 0), "seconds", 0.010);
	assert_contains(report_text(report_row(report, "notes", 0), "text"), "left out: 1");
}

Test(report_unknown, throttled_polls_are_not_useful_time)
{
	script_build("t", "rank; counted MPI_Test 90000; 0 call MPI_Test 0.001;"
			  "100 call MPI_Test 100.001");

	json_object *report = report_json("t");
	assert_value(report_row(report, "threads", 0), "other_seconds", 0.090);
	cr_assert(isnan(report_number(report_row(report, "efficiency", 0), "parallel")));
	assert_no_finding(report, "hot_spot");
	cr_assert(isnan(report_number(
		report_find(report_json("--from 50ms t"), "regions", "name", "MPI_Test"),
		"calls")));
}

Test(report_unknown, a_blocked_call_on_the_critical_path_is_waiting)
{
	script_build("t", "process; 0 call pthread_barrier_wait 60;"
			  "60 enter read; 60 read pipe 1 90; 90 leave; 90 call solve 100");

	json_object *report = report_json("t");
	assert_text(report_row(report, "critical_path", 0), "name",
		    "waiting in pthread_barrier_wait, for an unknown cause");
	assert_text(report_row(report, "critical_path", 1), "kind", "waiting");
	assert_text(report_row(report, "critical_path", 2), "kind", "work");
}

Test(report_unknown, threads_that_follow_each_other_count_as_one)
{
	g_autoptr(GString) script = g_string_new("process; 0 call solve 100");

	for (int i = 0; i < 20; i++)
		g_string_append_printf(script, "; thread; %d call solve %d", 5 * i, 5 * i + 5);
	script_build("t", "%s", script->str);
	assert_value(report_row(report_json("t"), "efficiency", 0), "parallel", 1);
}

Test(report_unknown, the_time_of_a_spools_lost_pages_is_unknown)
{
	build_plain("core/dozing.c", "");
	must_run("tracerun -o t --no-convert ./app 12000 && for spool in t/raw/*.spool; do "
		 "[ $(stat -c %%s $spool) -lt 150000 ] || "
		 "dd if=/dev/zero of=$spool bs=4096 seek=20 count=14 conv=notrunc; done");
	assert_count(shell_run("tracerun convert t").status, 1);
	assert_only_sleep_is_known("t");
}
