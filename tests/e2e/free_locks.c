/* A lock that is free is taken by a try, and timed with one reading of the clock. */
#include "tests/support/facts.h"
#include "tests/support/report.h"

#define BUILD "gcc -D_GNU_SOURCE -pthread $PROGRAMS/locks/free.c -o app && "

Test(free_locks, every_hold_is_recorded_and_its_release_has_no_length)
{
	must_run(BUILD "tracerun -o trace --sample off ./app");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_calls(facts, "pthread_mutex_lock"), 100);
	assert_count(facts_calls(facts, "pthread_mutex_trylock"), 0);
	assert_count(facts_records(facts, "ThreadAcquireLock"), 100);
	assert_count(facts_records(facts, "ThreadReleaseLock"), 100);
	assert_value(report_find(report_json("trace"), "regions", "name", "pthread_mutex_unlock"),
		     "inclusive_seconds", 0);
}

Test(free_locks, another_preloaded_tool_still_sees_each_call)
{
	must_run(BUILD
		 "gcc -D_GNU_SOURCE -shared -fPIC $PROGRAMS/locks/counting_tool.c -ldl -o tool.so");
	cr_assert_str_eq(
		must_run("LD_PRELOAD=$PWD/tool.so tracerun -o trace ./app | grep -c seen").out,
		"100\n");
}
