/* Coroutines, tasks without thread-local storage, and old binaries. */
#include "tests/support/build.h"
#include "tests/support/facts.h"
#include "tests/support/report.h"

Test(unusual_programs, a_coroutine_is_not_charged_while_it_is_suspended)
{
	build_instrumented("core/suspended.c", "");
	must_run("tracerun -o trace ./app");
	must_be_sound("trace");

	json_object *report = report_json("--table all --top 0 trace");
	json_object *summary = report_row(report, "summary", 0);
	assert_near(report_find(report, "regions", "name", "brief"), "inclusive_seconds", 0, 0.2);
	assert_near(report_find(report, "regions", "name", "schedule"), "inclusive_seconds", 0,
		    0.2);
	cr_assert_geq(
		report_number(report_find(report, "regions", "name", "slow"), "inclusive_seconds"),
		0.5);
	assert_near(summary, "thread_seconds", report_number(summary, "seconds"), 0.01);

	must_run("tracerun -o switches --sample off ./app often");
	cr_assert_lt(must_be_sound("switches")->events, 100);
}

Test(unusual_programs, a_task_that_shares_a_threads_storage_leaves_its_events_alone)
{
	build_instrumented("core/shared_storage.c", "");
	must_run("tracerun --throttle=off -o trace ./app");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_calls(facts, "in_creator"), 200000);
	assert_count(facts_calls(facts, "in_task"), 0);
	assert_contains(facts_process_property(facts, "TRACERUN::NOTE"), "clone()");
}

#ifdef __x86_64__
Test(unusual_programs, an_old_binary_gets_the_versions_that_it_asks_for)
{
	build_plain("core/old_versions.c", "");
	must_run("echo 'echo ran' >script; chmod +x script; ./app");
	cr_assert_str_eq(must_run("timeout 60 tracerun -o trace ./app").out, "ran\n");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_calls(facts, "pthread_cond_wait"), 1);
	assert_count(facts_calls(facts, "posix_spawn"), 1);
}
#endif
