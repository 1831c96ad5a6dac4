#include "tests/support/expect.h"
#include "tests/support/facts.h"
#include "tests/support/script.h"

static char *folded(const char *options)
{
	return must_run("tracerun export --format folded -o - %s trace | LC_ALL=C sort", options)
		.out;
}

static void build_two_ranks(void)
{
	script_build("trace",
		     "rank; 0 enter main; 1 call 'f(int, int)' 3; 4 call 'a\tb' 5; 10 leave;"
		     "rank; 0 enter main; 2 call 'f(int, int)' 6; 7 leave; thread; 1 call g 2");
}

Test(export, folded_stacks_sum_the_time_spent_in_each_call_itself)
{
	build_two_ranks();
	cr_assert_str_eq(folded(""), "g 1000000\nmain 10000000\nmain;a\\x09b 1000000\n"
				     "main;f(int, int) 6000000\n");
	cr_assert_str_eq(folded("--ranks 1 --from 5ms --to 6500us"),
			 "main 500000\nmain;f(int, int) 1000000\n");
}

Test(export, folded_stacks_of_a_sampled_trace_count_samples)
{
	script_build("trace", "process; 0 sample main/a; 1 sample main/a; 2 stackenter main/write;"
			      "3 stackleave main/write; 4 sample main");
	cr_assert_str_eq(folded(""), "main 1\nmain;a 2\n");
}

Test(export, a_semicolon_in_a_name_makes_no_further_frame)
{
	script_build("trace", "process; 0 call name 1");
	must_run("sed -i 's/name/a;b;/' trace/traces.def");
	cr_assert_str_eq(folded(""), "a:b: 1000000\n");
}

Test(export, deep_recursion_is_folded_at_a_limit_and_keeps_its_time)
{
	script_build("trace", "process; repeat 3001 1; 0 enter f; done");

	struct outcome sum = must_run("tracerun export --format folded -o - trace |"
				      "awk '{ ns += $2 } END { print NR, ns / 1e6 }'");
	cr_assert_str_eq(sum.out, "2048 3000\n");
	assert_contains(sum.err, "2048 deep");
}

Test(export, optrack_logs_keep_every_call_and_time)
{
	build_two_ranks();
	must_run("tracerun export --format optrack -o logs trace && tracerun import optrack -o "
		 "back logs");

	struct facts *back = must_be_sound("back");
	assert_count(back->processes->len, 2);
	cr_assert_str_eq(facts_timeline(back, 0), "main{f(int,_int) a\\x09b}");
	cr_assert_str_eq(facts_timeline(back, 1), "main{f(int,_int)}");
	cr_assert_str_eq(facts_timeline(back, 2), "g");
	cr_assert_str_eq(
		must_run("tracerun import optrack --text logs; cat logs/*2-external.txt").out,
		"0\n0 g 1000000\n1 g 2000000\n");
}

Test(export, optrack_says_when_its_ids_run_out)
{
	must_run("cc -I$SOURCE $PROGRAMS/annotations/awkward.c -o program && "
		 "tracerun --only annotations -o trace ./program many");

	assert_contains(must_run("tracerun export --format optrack -o logs trace").err,
			"65540 functions, but optrack has only 65535 ids; the last 6 ");
	must_run("grep -qx -- '-32768 f32767' logs/optrack-map.*; tracerun import optrack -o back "
		 "logs");

	struct facts *back = must_be_sound("back");
	assert_count(facts_calls(back, "f*"), 65534);
	assert_count(facts_calls(back, "(other_functions)"), 6);
}

Test(export, earlier_logs_are_replaced_only_by_force)
{
	build_two_ranks();
	must_run("tracerun export --format optrack -o logs trace; touch logs/notes");

	assert_count(shell_run("tracerun export --format optrack -o logs trace").status, 1);
	must_run("tracerun export --format optrack --force --ranks 0 -o logs trace");
	cr_assert_str_eq(must_run("ls logs | wc -l").out, "3\n");
}

Test(export, the_ending_chooses_the_format_and_stdout_gets_the_same_bytes)
{
	build_two_ranks();
	must_run("tracerun export -o a.json trace && tracerun export --format JSON -o - trace | "
		 "cmp - a.json");
	must_run("tracerun export -o a trace && tracerun export --format perfetto -o - trace | cmp "
		 "- a");
}

Test(export, a_failed_write_is_reported)
{
	build_two_ranks();

	struct outcome full = shell_run("tracerun export --format json -o - trace >/dev/full");
	assert_count(full.status, 1);
	assert_contains(full.err, "No space left");
	assert_contains(shell_run("tracerun export -o absent/a.json trace").err, "absent/a.json");
}

Test(export, a_damaged_trace_leaves_an_earlier_export_alone)
{
	script_build("trace", "process; repeat 100 1; 0 call f 1; done");
	must_run("echo earlier >a.json; truncate -s 100 trace/traces/0.evt");

	assert_count(shell_run("tracerun export -o a.json trace").status, 1);
	cr_assert_str_eq(must_run("cat a.json*").out, "earlier\n");
}

Test(export, bad_usage_has_its_own_status)
{
	static const char *const mistakes[] = { "", "--format ctf -o a", "--format optrack -o -",
						"--from soon -o a", "-o trace/traces.otf2" };

	build_two_ranks();
	for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
		assert_count(shell_run("tracerun export %s trace", mistakes[i]).status, 2);
}
