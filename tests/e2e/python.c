/* Python programs, traced with no options. The suite `python` runs for each of $PYTHONS, or else
 * for Debian's. */
#include "tests/support/facts.h"
#include "tests/support/report.h"

#define DEBIANS "/usr/bin/python3"

#define PYTHON_TEST(name)                                                                      \
	static void name(const char *python);                                                  \
	Test(python, name, .timeout = 240)                                                     \
	{                                                                                      \
		for (char **each = g_strsplit(g_getenv("PYTHONS") ?: DEBIANS, " ", -1); *each; \
		     each++)                                                                   \
			name(*each);                                                           \
	}                                                                                      \
	static void name(const char *python)

static json_object *trace(const char *python, const char *program)
{
	must_run("tracerun -f -o trace %s $PROGRAMS/python/%s", python, program);
	must_be_sound("trace");
	return report_json("trace");
}

static void assert_sampled(const char *python, const char *stack)
{
	const char *folded = must_run("tracerun export --format folded -o - trace").out;

	cr_assert(g_regex_match_simple(stack, folded, G_REGEX_MULTILINE, 0), "%s: no %s in\n%s",
		  python, stack, folded);
}

PYTHON_TEST(samples_and_calls_have_its_functions_and_lines)
{
	json_object *report = trace(python, "frames.py");
	json_object *spin = report_find(report, "regions", "name", "spin");

	assert_contains(report_text(spin, "file"), "/python/frames.py");
	assert_value(spin, "line", 7);
	assert_sampled(python, "^<module>;main;größe_测;spin ");
	assert_sampled(python, "^<module>;main;numbers;spin ");
	assert_sampled(python, "^\\[outer frames missing\\];(descend;){200,}spin ");
	assert_sampled(python, "^<module>;main;sort_in_c;.*;ffi_call;.*qsort.*;compare;spin ");
	/* The second may be made at the very addresses of the first. */
	assert_sampled(python, "^<module>;main;<module>;first;spin ");
	assert_sampled(python, "^<module>;main;<module>;other;spin ");

	struct facts *facts = facts_read("trace");
	assert_count(facts_tally(facts->call_sites, "write from save at frames.py:40"), 7);
	assert_count(facts_tally(facts->call_sites, "* from main at frames.py:51"), 1);
}

PYTHON_TEST(threads_that_take_turns_at_the_gil_are_the_first_finding)
{
	json_object *first = report_row(trace(python, "turns.py"), "findings", 0);

	assert_text(first, "kind", "gil_wait");
	assert_text(first, "cause", "crunch");
	assert_contains(report_text(first, "cause_site"), "turns.py:9");
	assert_count(facts_calls(facts_read("trace"), "pthread_cond_timedwait"), 0);
}

PYTHON_TEST(a_wait_for_the_gil_names_the_holder_and_its_line)
{
	json_object *wait = report_find(trace(python, "gil.py"), "waits", "kind", "gil_wait");

	assert_text(wait, "site", "nap at gil.py:18");
	assert_text(wait, "cause_site", "hog at gil.py:13");
	assert_value(wait, "cause_thread", 1);
	cr_assert_geq(report_number(wait, "seconds"), 0.45);
}

PYTHON_TEST(ticks_at_any_moment_do_no_harm)
{
	const char *untraced = must_run("%s $PROGRAMS/python/churn.py 400", python).out;
	const char *traced =
		must_run("tracerun -f -o trace --sample 5000 %s $PROGRAMS/python/churn.py 400",
			 python)
			.out;

	cr_assert_str_eq(traced, untraced);
	cr_assert_gt(facts_tally(must_be_sound("trace")->call_sites,
				 "close from *__del__ at churn.py:16"),
		     5 * 399);
}

Test(python_in_debian, the_late_rank_is_blamed_by_its_python_function)
{
	json_object *report = trace("mpirun.openmpi -np 2 " DEBIANS, "uneven.py");
	json_object *first = report_row(report, "findings", 0);

	assert_text(first, "cause", "augment");
	assert_value(first, "cause_rank", 1);
	assert_text(report_row(report, "waits", 0), "site", "<module> at uneven.py:29");
}

Test(python_in_debian, work_under_the_gil_is_no_slow_stage)
{
	json_object *first = report_row(trace(DEBIANS, "varied.py"), "findings", 0);

	assert_text(first, "kind", "gil_wait");
	assert_text(first, "cause", "work");
	assert_text(report_row(trace("--sample off " DEBIANS, "varied.py"), "findings", 0), "kind",
		    "gil_wait");
}

static void trace_embedded(const char *options, const char *work)
{
	must_run("gcc -g $PROGRAMS/python/embedding.c -ldl -o app && tracerun -o trace %s ./app "
		 "$(" DEBIANS
		 " -c 'import sysconfig; print(sysconfig.get_config_var(\"INSTSONAME\"))') %s",
		 options, work);
}

Test(python_in_debian, its_frames_lie_beneath_those_of_a_program_that_embeds_it)
{
	trace_embedded("", "plugin");
	assert_sampled("libpython", "^main;run_plugin;<module>;plugin ");
}

Test(python_in_debian, a_sample_while_it_is_unloaded_does_no_harm)
{
	trace_embedded("--sample 10000", "reload");
	assert_sampled("libpython", "^main;.*dlclose");
}

Test(python_in_debian, an_unknown_version_has_native_frames_and_one_note)
{
	const char *told = must_run("gcc -rdynamic $PROGRAMS/python/future.c -o app && tracerun -o "
				    "trace ./app 2>&1 | "
				    "grep -c 'only native frames are shown'")
				   .out;

	cr_assert_str_eq(told, "1\n");
	assert_sampled("future", "^main;_PyEval_EvalFrameDefault ");
}

Test(python_in_debian, samples_that_outlast_their_period_do_not_overflow_the_signal_queue)
{
	need_perf_events();
	must_run("ulimit -i 2000; timeout -s KILL 50 tracerun -o trace --sample 20000 " DEBIANS
		 " $PROGRAMS/python/frames.py");
	cr_assert_gt(facts_tally(must_be_sound("trace")->samples, "spin"), 100);
}
