/* Throttled and excluded functions lose their hooks, and nothing else changes. */
#include "tests/support/expect.h"
#include "tests/support/facts.h"

#define THROTTLED "--throttle-after 1000 --throttle-calls 500 --throttle-time 10ms"
#define EXCLUDED "--exclude 'tiny_*'"

enum {
	CALLS = 1000000
};

static void build(const char *compiler)
{
#ifndef __x86_64__
	cr_skip_test("hooks are patched only on x86-64");
#endif
	must_run("%s -O2 -g -D_GNU_SOURCE -pthread -finstrument-functions -I$SOURCE "
		 "$PROGRAMS/core/patched.c -o app",
		 compiler);
}

static struct facts *trace(const char *options, const char *scene, long *changed)
{
	*changed =
		strtol(must_run("tracerun -f -o trace %s ./app %s %d", options, scene, CALLS).out,
		       NULL, 10);
	return must_be_sound("trace");
}

static void assert_tiny_calls(struct facts *facts, uint64_t each)
{
	static const char *const names[] = { "tiny_value", "tiny_void", "tiny_inlined" };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		assert_count(facts_calls(facts, names[i]) +
				     facts_tally(facts->counted_calls, names[i]),
			     each);
	assert_lacks(facts_timeline(facts, 0), "^");
	assert_lacks(facts_timeline(facts, 0), "!");
}

Test(patching, follows_every_way_of_calling_the_hooks)
{
	static const struct {
		const char *compiler;
		long throttled, excluded; /* Functions whose code changes. */
	} builds[] = {
		{ "gcc", 3, 3 },
		{ "gcc -no-pie -fno-pie", 3, 3 },
		{ "gcc -fcf-protection -Wl,-z,ibtplt,-z,now", 3, 3 },
		{ "gcc -fno-plt", 2, 2 },
		{ "clang", 3, 3 },
	};
	long changed;

	for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
		build(builds[i].compiler);
		assert_tiny_calls(trace(THROTTLED, "plain", &changed), CALLS);
		cr_assert_eq(changed, builds[i].throttled, "%s: %ld", builds[i].compiler, changed);

		struct facts *facts = trace(EXCLUDED, "plain", &changed);
		cr_assert_str_eq(facts_timeline(facts, 0), "main{loop wait printf}");
		cr_assert_eq(changed, builds[i].excluded, "%s: %ld", builds[i].compiler, changed);
	}
}

Test(patching, counts_stay_exact_while_threads_run_the_code)
{
	long changed;

	build("gcc");
	assert_tiny_calls(trace(THROTTLED, "threads", &changed), 5 * CALLS);
	assert_count(changed, 3);
	assert_count(facts_calls(trace(EXCLUDED, "threads", &changed), "loop"), 5);
}

Test(patching, a_function_that_shares_its_sites_keeps_its_calls)
{
	long changed;

	build("gcc");
	assert_count(facts_calls(trace(THROTTLED, "merged", &changed), "rare"), 10);
	assert_count(changed, 4);
	assert_count(facts_calls(trace(EXCLUDED, "merged", &changed), "rare"), 10);
	assert_count(changed, 4);
}

Test(patching, a_forked_child_starts_unthrottled_and_counts_its_own_calls)
{
	long changed;

	build("gcc");

	struct facts *facts = trace(THROTTLED, "fork", &changed);
	assert_tiny_calls(facts, 2 * CALLS);
	cr_assert_geq(facts_tally(facts_location(facts, 1)->calls, "tiny_value"), 500);
	assert_lacks(facts_timeline(facts, 1), "tiny_value{");
	assert_lacks(facts_timeline(facts, 1), "tiny_void{");
}

Test(patching, a_child_that_cannot_put_an_exit_back_reports_those_calls_as_lost)
{
	build("gcc");
	assert_contains(
		must_run("tracerun -o trace " THROTTLED " ./app fork-forbidden %d", CALLS).err,
		"4,000,000 events");
	assert_lacks(facts_timeline(must_be_sound("trace"), 1), "tiny_value");
}

Test(patching, a_call_from_before_the_throttling_keeps_its_leave)
{
	long changed;

	build("gcc");

	struct facts *facts = trace(THROTTLED, "open", &changed);
	cr_assert_str_eq(facts_timeline(facts, 1), "tiny_or_stalled rare");
	assert_contains(must_run("tracerun export --format folded -o - trace").out, "\nmain;rare ");
	assert_count(facts_calls(facts, "tiny_or_outer") +
			     facts_tally(facts->counted_calls, "tiny_or_outer"),
		     4 * CALLS + 1);
}

Test(patching, nothing_is_counted_in_a_pause)
{
	long changed;

	build("gcc");
	assert_tiny_calls(trace(THROTTLED, "pause", &changed), 2 * CALLS);
	cr_assert_str_eq(facts_timeline(trace(EXCLUDED, "pause", &changed), 0),
			 "main{loop loop wait printf}");
}

Test(patching, leaves_code_that_it_may_not_write_or_that_the_program_writes)
{
	long changed;

	build("gcc");
	assert_tiny_calls(trace(THROTTLED, "forbidden", &changed), CALLS);
	assert_count(changed, 0);
	assert_tiny_calls(trace(THROTTLED, "writable", &changed), CALLS);
	assert_count(changed, 0);
}

Test(patching, a_sample_in_a_stub_has_its_stack)
{
	build("gcc");
	must_run("tracerun -o trace " THROTTLED " ./app plain 100000000");

	struct facts *facts = must_be_sound("trace");
	cr_assert_gt(facts_tally(facts->samples, "*"), 10);
	assert_lacks(must_run("tracerun export --format folded -o - trace").out,
		     "[generated code]");
}
