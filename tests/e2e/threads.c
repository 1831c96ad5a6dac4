#include "tests/support/build.h"
#include "tests/support/expect.h"
#include "tests/support/facts.h"

Test(threads, every_kind_of_lock_has_its_calls_and_records)
{
	build_plain("core/locks.c", "");
	must_run("tracerun -o trace ./app 100 && otf2-print --silent -Werror trace/traces.otf2");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_calls(facts, "pthread_mutex_lock"), 600);
	assert_count(facts_calls(facts, "pthread_rwlock_*"), 800);
	assert_count(facts_calls(facts, "pthread_spin_*"), 400);
	assert_count(facts_calls(facts, "pthread_barrier_wait"), 2);
	assert_count(facts_calls(facts, "sem_*"), 2);
	assert_count(facts_records(facts, "ThreadAcquireLock"), 1200);
	assert_count(facts_records(facts, "ThreadReleaseLock"), 1200);
	assert_count(facts_tally(facts->call_sites, "pthread_spin_lock from work at locks.c:29"),
		     200);
	cr_assert_str_eq(facts_process_property(facts, "TRACERUN::LOCK_NAME::1"), "plain_mutex");
	cr_assert_str_eq(facts_property(facts->properties, "OTF2::THREAD_LOCK_EVENT_COMPLETE"),
			 "true");
}

Test(threads, acquisitions_are_numbered_in_order_and_recursion_repeats_the_number)
{
	static const char orders[] =
		"otf2-print trace/traces.otf2 | sed -n 's/^THREAD_ACQUIRE.*Lock: %d, Acquisition "
		"Order: //p' | xargs";

	build_plain("core/locks.c", "");
	must_run("tracerun -o trace ./app 2");
	cr_assert_str_eq(must_run(orders, 1).out, "1 2 3 4\n");
	cr_assert_str_eq(must_run(orders, 2).out, "1 1 2 2 3 3 4 4\n");
}

Test(threads, have_names_creators_and_joiners)
{
	build_plain("core/locks.c", "");
	must_run("tracerun -o trace ./app 1");

	struct facts *facts = must_be_sound("trace");
	cr_assert_str_eq(facts_location(facts, 1)->name, "worker");
	cr_assert_str_eq(facts_location(facts, 2)->name, "reporter");
	assert_count(facts_records(facts, "ThreadCreate"), 2);
	assert_count(facts_records(facts, "ThreadBegin"), 2);
	assert_count(facts_records(facts, "ThreadWait"), 1);
	assert_count(facts_records(facts, "ThreadEnd"), 2);
}

Test(threads, pigz_gives_its_threads_locks_and_bytes)
{
	need_command("pigz");
	const char *size = must_run("seq 400000 >data; tracerun -o trace pigz -p 4 -k data; stat "
				    "-c %%s data.gz")
				   .out;
	struct facts *facts = must_be_sound("trace");

	/* The main thread, the writer and four that compress. */
	assert_count(facts->locations->len, 6);
	cr_assert_gt(facts_records(facts, "ThreadAcquireLock"), 100);
	assert_count(facts_records(facts, "ThreadReleaseLock"),
		     facts_records(facts, "ThreadAcquireLock"));
	assert_count(facts_io(facts, "data").read, 2688895);
	assert_count(facts_io(facts, "data.gz").written, strtoull(size, NULL, 10));
}
