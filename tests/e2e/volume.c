#include "tests/support/build.h"
#include "tests/support/expect.h"
#include "tests/support/facts.h"

#define CALLS "../bench/programs/calls.c"
/* Thresholds that even a loaded machine meets. */
#define EAGERLY "--throttle-after 1000 --throttle-calls 100 --throttle-time 10ms"

static uint64_t all_calls(struct facts *facts, const char *name)
{
	return facts_calls(facts, name) + facts_tally(facts->counted_calls, name);
}

Test(throttle, keeps_the_first_four_million_events_and_an_exact_count)
{
	build_instrumented(CALLS, "");
	assert_contains(must_run("tracerun -o trace ./app 30000000").err, "throttled leaf");

	struct facts *facts = must_be_sound("trace");
	assert_count(all_calls(facts, "leaf"), 30000000);
	cr_assert_geq(facts->events, 4000000);
	cr_assert_leq(strtol(must_run("du -sm trace").out, NULL, 10), 64);
	assert_contains(must_run("tracerun report trace").out, "30,000,000");
}

Test(throttle, can_be_turned_off_and_spares_slow_calls)
{
	build_instrumented(CALLS, "");
	must_run("tracerun -o one " EAGERLY " --throttle off ./app 100000 && "
		 "tracerun -o two " EAGERLY " --throttle-time 1ns --throttle ./app 100000");
	assert_count(facts_calls(must_be_sound("one"), "leaf"), 100000);
	assert_count(facts_calls(must_be_sound("two"), "leaf"), 100000);
}

Test(throttle, calls_that_were_open_still_get_their_leaves)
{
	build_instrumented("core/recursion.c", "");
	must_run("tracerun -o trace " EAGERLY " ./app");

	struct facts *facts = must_be_sound("trace");
	assert_count(all_calls(facts, "branch"), (1 << 19) - 1);
	cr_assert_lt(facts_calls(facts, "branch"), 5000);
	cr_assert(g_str_has_suffix(facts_timeline(facts, 0), "} last}"));
	assert_lacks(facts_timeline(facts, 0), "^");
}

Test(throttle, a_real_wait_for_a_throttled_lock_is_kept)
{
	build_plain("core/late_contention.c", "");
	must_run("tracerun -o trace " EAGERLY " ./app");

	struct facts *facts = must_be_sound("trace");
	uint64_t acquisitions = facts_records(facts, "ThreadAcquireLock");
	assert_count(all_calls(facts, "pthread_mutex_lock"), 200002);
	assert_count(all_calls(facts, "pthread_mutex_unlock"), 200002);
	cr_assert_lt(acquisitions, 5000);
	assert_count(facts_records(facts, "ThreadReleaseLock"), acquisitions);
	assert_count(strtoull(facts_process_property(facts, "TRACERUN::COUNTED_ACQUISITIONS::1"),
			      NULL, 10),
		     200002 - acquisitions);
	must_run("tracerun report --format json trace | python3 -c 'import json, sys; lock = "
		 "json.load(sys.stdin)[\"locks\"][0]; "
		 "assert lock[\"wait_seconds\"] > .09 and lock[\"acquisitions\"] == 200002, lock'");
}

Test(throttle, every_kind_of_lock_stays_paired)
{
	build_plain("core/locks.c", "");
	must_run("tracerun -o trace " EAGERLY " ./app 20000");

	struct facts *facts = must_be_sound("trace");
	assert_count(all_calls(facts, "pthread_*lock"), 2 * 20000 * 12);
	assert_count(facts_records(facts, "ThreadReleaseLock"),
		     facts_records(facts, "ThreadAcquireLock"));
}

Test(throttle, a_programs_own_functions_outlast_the_standard_librarys)
{
	build_instrumented("core/containers.cpp", "");
	must_run("tracerun -o trace --throttle-after 100000 --throttle-calls 1000 ./app 100");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_calls(facts, "model::Table::fill"), 100);
	assert_count(facts_calls(facts, "model::Table::arrange"), 100);
	cr_assert_gt(facts_tally(facts->counted_calls, "*"), 10 * facts_calls(facts, "*"));
}

Test(spool, of_a_tight_loop_takes_under_half_of_its_words)
{
	build_instrumented(CALLS, "");
	must_run("tracerun -o trace --keep-raw --throttle=off ./app 3000000");
	assert_count(facts_calls(must_be_sound("trace"), "leaf"), 3000000);
	cr_assert_leq(strtol(must_run("du -sk trace/raw").out, NULL, 10), 6000000 * 8 / 2 / 1024);
}

Test(ring, keeps_the_latest_events_inside_their_enclosing_calls)
{
	build_instrumented("core/stuck.c", "");
	struct outcome outcome = shell_run(
		"tracerun -o trace --ring 128K --throttle=off --keep-raw ./app 2000000 &\n"
		"for i in $(seq 3000); do [ -e stuck ] && break; sleep .01; done; kill $!; wait");
	struct facts *facts = must_be_sound("trace");
	uint64_t steps = facts_calls(facts, "step");

	assert_contains(outcome.err, "--ring kept only the latest");
	cr_assert(steps > 6000 && steps <= 8192, "128 KiB hold 8,192 calls, not %d", (int)steps);
	cr_assert(g_str_has_prefix(facts_timeline(facts, 0), "main{solve{step step"));
	assert_count(facts_tally(facts_location(facts, 0)->calls, "pthread_mutex_lock"), 1);
	assert_count(facts_records(facts, "ThreadCreate"), 1);
	cr_assert_leq(strtol(must_run("du -sk trace/raw").out, NULL, 10), 256);
}
