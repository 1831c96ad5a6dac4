/* --functions records exact calls in a program that was not built for it, and changes nothing else.
 */
#include "tests/support/facts.h"
#include "tests/support/report.h"

#define PATCHED "tracerun -f -o trace --only functions --functions 'f_*' "

static void need_x86_64(void)
{
#ifndef __x86_64__
	cr_skip_test("--functions works only on x86-64");
#endif
}

TestSuite(named_functions, .init = need_x86_64);

static void build(const char *flags)
{
	must_run("g++ -O2 -g -rdynamic %s $PROGRAMS/patches/ways.cpp -ldl -pthread -o app", flags);
}

static struct facts *trace(const char *options, const char *scene)
{
	must_run(PATCHED "%s ./app %s", options, scene);
	return must_be_sound("trace");
}

static void assert_timeline(struct facts *facts, unsigned location, const char *wanted)
{
	cr_assert_str_eq(facts_timeline(facts, location), wanted);
}

Test(named_functions, an_exception_ends_each_call_that_it_leaves)
{
	static const char *const ways_to_link[] = {
		"", "-no-pie -fno-pie -static-libgcc -static-libstdc++"
	};

	for (size_t i = 0; i < G_N_ELEMENTS(ways_to_link); i++) {
		build(ways_to_link[i]);
		assert_timeline(trace("", "exceptions"), 0,
				"f_guarded{f_throw f_mark} f_guarded{f_throw f_mark} f_mark");
	}
}

Test(named_functions, jumps_coroutines_signals_and_forks_go_as_untraced)
{
	build("-fcf-protection");
	assert_timeline(trace("", "jumps"), 0, "f_jump^ f_mark");
	assert_timeline(trace("", "signals"), 0, "f_raise{f_handler}");

	struct facts *facts = trace("", "coroutines");
	assert_timeline(facts, 0, "f_resume f_resume");
	assert_timeline(facts, 1, "f_yield");
	facts = trace("", "forks");
	assert_timeline(facts, 0, "f_fork");
	assert_timeline(facts, 1, "f_mark");
}

Test(named_functions, many_tail_calls_take_no_room)
{
	build("");

	struct facts *facts = trace("--throttle off", "tail_calls");
	assert_count(facts_calls(facts, "f_even"), 500001);
	assert_count(facts_calls(facts, "f_odd"), 500000);
	assert_lacks(facts_timeline(facts, 0), "{");
}

Test(named_functions, many_calls_keep_every_register_and_are_counted_when_throttled)
{
	static const char *const options[] = { "--throttle off", "--clock monotonic",
					       "--max-depth 1",
					       "--throttle-after 1000 --throttle-time 1ms" };

	build("");
	for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
		struct facts *facts = trace(options[i], "arguments");
		uint64_t counted = facts_tally(facts->counted_calls, "f_known");

		assert_count(facts_calls(facts, "f_known") + counted, 200000);
		assert_count(counted > 0, i == 3);
		assert_lacks(facts_timeline(facts, 0), "{");
	}
}

Test(named_functions, many_calls_in_threads_are_exact)
{
	build("");

	struct facts *facts = trace("", "threads");
	assert_count(facts_calls(facts, "f_mark"), 400000);
	assert_count(facts_calls(facts, "f_thread"), 4);
	assert_count(facts_calls(trace("--exclude f_mark", "threads"), "f_*"), 4);
}

Test(named_functions, a_library_is_patched_each_time_that_it_is_opened)
{
	must_run("mkdir own; echo 'int f_plugin(int x) { return x + 1; }' | gcc -shared -fPIC -x c "
		 "- -o own/libplugin.so");
	build("-Wl,--enable-new-dtags,-rpath,$PWD/own");
	assert_count(facts_calls(trace("", "plugins"), "f_plugin"), 3);
	must_run("tracerun -f -o trace --only functions --functions 'libplugin:*' ./app plugins");
	assert_timeline(must_be_sound("trace"), 0, "f_plugin f_plugin f_plugin");
}

Test(named_functions, samples_show_what_lies_within_and_who_called)
{
	build("");
	must_run("tracerun -o trace --functions f_outer ./app samples");

	json_object *report = report_json("trace"),
		    *outer = report_find(report, "tree", "name", "f_outer");
	assert_value(outer, "calls", 1);
	assert_value(report_find(report, "tree", "name", "inner"), "parent",
		     report_number(outer, "id"));
}

Test(named_functions, first_bytes_are_moved_or_else_the_function_is_named)
{
	static const char *const notes[] = {
		"a loop begins at their very start: no_loop_at_start\n",
		"jumps into their first bytes: no_loop_within, no_entered_from_afar, "
		"no_switch_within\n",
		"shorter than a jump: no_short\n",
		"entered by a call: no_unwind_table\n",
	};
	const char *told = must_run("gcc $PROGRAMS/patches/starts.[cS] -o app && tracerun -o trace "
				    "--functions 'ok_*, no_*' ./app")
				   .err;

	assert_timeline(must_be_sound("trace"), 0,
			"ok_reads_nearby ok_reads_nearby ok_branches ok_branches ok_calls ok_calls "
			"ok_calls_indirectly "
			"ok_calls_indirectly ok_marked ok_marked ok_padded ok_padded ok_jumps_afar "
			"ok_jumps_afar");
	for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
		assert_contains(told, notes[i]);
}

Test(named_functions, a_glob_that_matches_in_no_process_is_named_with_the_nearest)
{
	build("");

	struct outcome outcome =
		shell_run("tracerun -o trace --functions 'f_jump,f_gaurded,libplugn*:*' sh -c "
			  "'./app jumps; exit 3'");
	assert_count(outcome.status, 3);
	assert_contains(outcome.err,
			"'f_gaurded' matched nothing in the whole job; the nearest is f_guarded");
	assert_contains(outcome.err, "'libplugn*:*' matched nothing");
	assert_lacks(outcome.err, "'f_jump'");
	assert_contains(shell_run("tracerun --functions , true").err, "names no function");
}

Test(named_functions, an_instrumented_function_is_recorded_once)
{
	build("-finstrument-functions");
	assert_count(facts_calls(trace("", "exceptions"), "f_mark"), 3);
}

Test(named_functions, many_functions_of_real_programs_change_no_result)
{
	static const char *const commands[] = {
		"/usr/bin/python3 $PROGRAMS/python/churn.py 20",
		"sqlite3 :memory: 'with recursive n(i) as (select 1 union all select i + 1 from n "
		"limit 9999) select sum(i * i), group_concat(i % 7) from n'",
		"git -C $SOURCE/docs grep --no-index -cP 'sampl(e|ing)'",
		"pigz -n -p 3 -c $SOURCE/docs/report.md $SOURCE/docs/report.png",
	};
	static const char *const called[] = { "PyDict_*", "sqlite3_step", "pcre2_*", "deflate" };

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		const char *untraced = must_run("{ %s; echo $?; } | cksum", commands[i]).out;

		cr_assert_str_eq(
			must_run("{ tracerun -f -o trace --functions '*' %s; echo $?; } | cksum",
				 commands[i])
				.out,
			untraced, "%s", commands[i]);
		cr_assert_gt(facts_calls(must_be_sound("trace"), called[i]), 0, "%s", commands[i]);
	}
}

Test(named_functions, what_the_tracer_asks_of_python_is_no_call_of_the_programs)
{
	must_run("tracerun -o trace --functions PyCode_Addr2Line,Py_Main,Py_RunMain "
		 "/usr/bin/python3 -S -c "
		 "'import posix\nfor i in range(1000): posix.stat(\".\")'");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_calls(facts, "Py_RunMain"), 1);
	cr_assert_lt(facts_calls(facts, "PyCode_Addr2Line"), 100);
}
