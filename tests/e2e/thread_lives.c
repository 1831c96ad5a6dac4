#include "tests/support/build.h"
#include "tests/support/facts.h"
#include "tests/support/report.h"

Test(thread_lives, c11_calls_are_recorded_as_their_pthread_twins)
{
	build_plain("threads/c11.c", "");
	must_run("tracerun -o trace ./app");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_records(facts, "ThreadCreate"), 5);
	assert_count(facts_records(facts, "ThreadWait"), 5);
	assert_count(facts_calls(facts, "thrd_exit"), 2);
	assert_count(facts_calls(facts, "cnd_broadcast"), 2);
	assert_count(facts_tally(facts->call_sites, "mtx_lock from count at c11.c:*"), 200);
	assert_count(facts_records(facts, "ThreadAcquireLock"), 202);
	assert_count(facts_records(facts, "ThreadReleaseLock"), 202);

	json_object *report = report_json("--table all --top 0 trace");
	unsigned long_lives = 0;
	for (size_t i = 0; i < report_rows(report, "threads"); i++)
		long_lives += report_number(report_row(report, "threads", i), "seconds") > 0.049;
	cr_assert_geq(long_lives, 4);
	assert_value(report_find(report, "locks", "name", "counter_mutex"), "acquisitions", 202);
}

Test(thread_lives, a_library_with_its_own_c11_names_is_called_untouched)
{
	must_run("gcc -shared -fPIC -DLIBRARY $PROGRAMS/threads/own_c11.c -o libown.so");
	build_plain("threads/own_c11.c", "-L. -lown -Wl,-rpath,$PWD");
	must_run("tracerun -o trace ./app");
	cr_assert_str_eq(facts_timeline(must_be_sound("trace"), 0), "pthread_mutex_lock");
}

Test(thread_lives, threads_that_libc_starts_live_from_their_start_to_their_end)
{
	static const char lives[] =
		"otf2-print trace/traces.otf2 | awk '$1 == \"THREAD_BEGIN\" { begin[$2] = $3 } "
		"$1 == \"THREAD_END\" { end[$2] = $3 } $3 ~ /^[0-9]+$/ { last = $3 } END { "
		"for (i in end) print (end[i] - begin[i] > 0.099e9), (last - end[i] > 0.3e9) }'";

	build_plain("threads/notified.c", "");
	must_run("tracerun -o trace ./app");
	assert_count(must_be_sound("trace")->locations->len, 3);
	cr_assert_str_eq(must_run("%s", lives).out, "1 1\n1 1\n");
}
