/* Which acquisitions are of one lock: not those that merely share an address, and all those of
 * processes that share its memory. */
#include "tests/support/build.h"
#include "tests/support/facts.h"
#include "tests/support/report.h"

static json_object *report_of(const char *arguments)
{
	must_run("rm -rf trace; timeout 100 tracerun -o trace %s", arguments);
	must_be_sound("trace");
	return report_json("--table all --top 0 trace");
}

static double total(json_object *report, const char *table, const char *key)
{
	double sum = 0;

	for (size_t i = 0; i < report_rows(report, table); i++)
		sum += report_number(report_row(report, table, i), key);
	return sum;
}

static void assert_two_locks(json_object *report, const char *scene, double one, double other)
{
	cr_assert_eq(report_rows(report, "locks"), 2, "in %s", scene);

	double first = report_number(report_row(report, "locks", 0), "acquisitions");
	cr_assert(first == one || first == other, "in %s", scene);
	assert_count(total(report, "locks", "acquisitions"), one + other);
}

static void build_reuse(void)
{
	build_plain("locks/reuse.cpp", "-std=c++17 -fopenmp");
}

Test(lock_identity, a_lock_at_a_reused_address_is_another)
{
	static const char *const scenes[] = { "mutex", "recursive", "writer", "reader", "robust",
					      "spin",  "c11",       "openmp", "nested" };

	build_reuse();
	for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++)
		assert_two_locks(report_of(g_strconcat("./app ", scenes[i], NULL)), scenes[i], 30,
				 50);

	json_object *report = report_of("./app readers");
	assert_count(report_rows(report, "locks"), 200);
	for (size_t i = 0; i < 200; i++)
		assert_value(report_row(report, "locks", i), "acquisitions", 2);
}

Test(lock_identity, millions_of_short_lived_locks_are_counted_in_one_row)
{
	build_reuse();

	json_object *report = report_of("./app millions");
	assert_count(total(report, "locks", "acquisitions"), 2000000);
	assert_count(report_rows(report, "locks"), 1 + 4096 + 1);
	assert_contains(json_object_to_json_string(report), "\"1,995,903 locks, first used in ");
}

Test(lock_identity, contention_is_found_past_the_most_locks)
{
	build_reuse();

	json_object *report = report_of("./app array");
	cr_assert_geq(report_number(report_row(report, "locks", 0), "contended"), 2);
	assert_contains(report_text(report_row(report, "lock_waits", 0), "holder_site"), "mutex");
}

static void assert_child_held(json_object *report, double waits)
{
	json_object *row = report_row(report, "lock_waits", 0);

	cr_assert(g_str_has_prefix(report_text(row, "name"), "shared lock"));
	cr_assert(g_str_has_prefix(report_text(row, "site"), "await"));
	cr_assert(g_str_has_prefix(report_text(row, "holder_site"), "hold"));
	cr_assert_geq(report_number(row, "count"), waits);
	cr_assert_geq(report_number(row, "seconds"), 0.05 * waits);
}

Test(lock_identity, processes_share_one_lock_wherever_they_map_it)
{
	static const char *const scenes[] = { "mutex anonymous", "mutex file", "rwlock anonymous",
					      "rwlock file" };

	build_plain("locks/shared.c", "");
	for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
		json_object *report = report_of(g_strconcat("./app ", scenes[i], " 10", NULL));

		assert_count(report_rows(report, "locks"), 1);
		assert_value(report_row(report, "locks", 0), "acquisitions", 26);
		assert_child_held(report, 3);
	}
	assert_two_locks(report_of("./app remade file 10"), "remade", 26, 7);
	assert_two_locks(report_of("./app mutex private 10"), "private", 10, 10);
}

Test(lock_identity, a_throttled_process_records_its_holds_once_another_waits)
{
	build_plain("locks/shared.c", "");
	assert_child_held(report_of("./app rwlock file 1000000"), 2);

	json_object *report = report_of("./app mutex file 1000000");
	assert_value(report_row(report, "locks", 0), "acquisitions", 2000006);
	cr_assert_geq(report_number(report_row(report, "locks", 0), "wait_seconds"), 0.15);
	assert_child_held(report, 2);
	/* Many calls that meet nobody are slow all the same. Only a process's first is in doubt. */
	cr_assert_leq(report_number(report_row(report, "locks", 0), "contended"), 3 + 2);
}

Test(lock_identity, a_robust_mutex_is_held_until_its_holder_dies)
{
	build_plain("locks/shared.c", "");

	json_object *report = report_of("./app robust anonymous 0");
	json_object *lock = report_row(report, "locks", 0);
	assert_child_held(report, 1);
	/* The parent holds it for 0.5 s before it reaps the child. That time counts once. */
	cr_assert_leq(report_number(lock, "hold_seconds"),
		      report_number(report_row(report, "summary", 0), "seconds"));
	report_of("./app unrecoverable anonymous 1000000");
}
