#include "tests/support/expect.h"
#include "tests/support/facts.h"
#include "tests/support/listing.h"

#define BUILD_WITH                                                                            \
	"-Wall -Wextra -Wshadow -Wundef -Werror -Wno-unused-parameter -pthread -I$SOURCE -o " \
	"program $PROGRAMS/annotations/"
#define RECORD "tracerun --skip pthread,io,stdio,process -o trace "

#define assert_timeline(facts, index, glob)                                   \
	cr_assert(g_pattern_match_simple(glob, facts_timeline(facts, index)), \
		  "the timeline is %s", facts_timeline(facts, index))

static struct facts *trace_awkward(const char *flags, const char *options, const char *which)
{
	must_run("cc %s " BUILD_WITH "awkward.c; " RECORD "%s ./program %s", flags, options, which);
	return must_be_sound("trace");
}

static void check_everything(const char *compiler)
{
	must_run("%s " BUILD_WITH "everything.c", compiler);
	cr_assert_str_eq(must_run("./program").out, "1 2\n");
	cr_assert_str_eq(must_run(RECORD "--force ./program").out, "1 2\n");

	struct facts *facts = must_be_sound("trace");
	assert_timeline(facts, 0, "all{step 0{even step 0} step 1{odd step 1}}");
	assert_timeline(facts, 2, "consume");
	cr_assert_str_eq(facts_location(facts, 1)->name, "consumer");
	cr_assert_eq(facts_metric_peak(facts, "queued"), 2.5);
}

Test(annotations, every_kind_is_recorded_however_gcc_builds_it)
{
	check_everything("gcc -O2");
	check_everything("gcc -O0 -std=c99 -D_POSIX_C_SOURCE=200809L -pedantic -fno-pie -no-pie");
	check_everything("g++ -O2 -x c++");
}

Test(annotations, every_kind_is_recorded_however_clang_builds_it)
{
	need_command("clang");
	check_everything("clang -O2 -fno-pie -no-pie");
	check_everything("clang++ -O2 -x c++");
}

Test(annotations, they_can_be_compiled_away_but_arguments_still_take_effect)
{
	must_run("cc -DTRACERUN_DISABLE " BUILD_WITH "everything.c");
	cr_assert_str_eq(must_run("./program").out, "1 2\n");
	assert_count(shell_run("grep -ac 'tracerun_annotate\\|dlsym\\|queued' program").status, 1);
}

Test(annotations, they_reach_the_report_and_every_export)
{
	must_run("cc " BUILD_WITH "everything.c; " RECORD "./program");

	char *listing = listing_of_exports("trace", "");
	static const char *const lines[] = {
		"^B 1 \\d+ all \\[phase\\]$",
		"^B 1 \\d+ even \\[user\\]$",
		"^i 1 \\d+ step 1 \\[marks\\]$",
		"^C \\d+ queued 2.5$",
		"^C \\d+ queued 0$",
		"^thread 1/\\d consumer$",
		"^B 1 \\d+ flow begin \\[flow\\] flow=7 starts:2$",
		"flow end \\[flow\\] flow=7\nE \\d \\d+ ends:2$",
	};
	for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
		cr_assert(g_regex_match_simple(lines[i], listing, G_REGEX_MULTILINE, 0),
			  "%s is missing from:\n%s", lines[i], listing);
	assert_contains(must_run("tracerun report trace").out, "consume");
	assert_contains(must_run("tracerun export --format folded -o - trace").out, "all;step 1 ");
	assert_contains(must_run("tracerun export -o a.optrack trace; cat a.optrack/*map*").out,
			"step_1");
}

Test(annotations, mistakes_harm_neither_the_program_nor_the_archive)
{
	struct facts *facts = trace_awkward("", "", "mistakes");
	char *cut = g_strnfill(999, 'x');

	assert_timeline(facts, 0, g_strdup_printf("(unnamed) %s (unnamed)", cut));
	cr_assert_str_eq(facts_location(facts, 0)->name, cut);
	assert_contains(facts_process_property(facts, "TRACERUN::NOTE"), "\"stray\"");
	assert_lacks(listing_of_exports("trace", ""), "ends:");
}

Test(annotations, regions_may_begin_and_end_in_instrumented_helpers)
{
	struct facts *facts = trace_awkward("-finstrument-functions", "", "helpers");

	/* On a busy machine, start_phase may be slow enough to get a part of its own. */
	assert_timeline(facts, 0,
			"main{helpers{start_phase* phase{work stop} "
			"start_and_work{long{work}^} long{work}}}");
}

Test(annotations, overlapping_regions_are_split)
{
	struct facts *facts = trace_awkward("-finstrument-functions", "", "overlap");

	assert_timeline(facts, 0, "main{overlap{a{b^} b{work}}}");
}

Test(annotations, forgotten_ends_cost_no_more_with_each_round)
{
	struct facts *facts = trace_awkward("-finstrument-functions", "", "forgetful");

	assert_count(facts_calls(facts, "work"), 2000);
	cr_assert_lt(facts_calls(facts, "long"), 3 * 2000);
}

Test(annotations, a_scope_that_a_jump_leaves_is_closed)
{
	struct facts *facts = trace_awkward("-finstrument-functions", "", "jump");

	assert_timeline(facts, 0, "main{jump{outer{jump_out{inner^}^ work}}}");
}

Test(annotations, a_pause_hides_what_begins_in_it)
{
	struct facts *facts = trace_awkward("", "", "pauses");

	assert_timeline(facts, 0, "round{first} a{round{last}}");
	assert_contains(listing_of_exports("trace", ""), "recording resumed");
}

Test(annotations, recording_can_start_paused)
{
	struct facts *facts = trace_awkward("", "--paused", "pauses");

	assert_timeline(facts, 0, "a{round{last}}");
}

Test(annotations, they_can_be_skipped)
{
	must_run("cc " BUILD_WITH "everything.c; tracerun --skip annotations -o trace ./program");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_calls(facts, "step*") + facts_calls(facts, "consume"), 0);
	assert_count(facts_calls(facts, "pthread_join"), 2);
}

Test(annotations, a_forked_child_defines_its_names_again)
{
	struct facts *facts = trace_awkward("", "", "forks");

	assert_timeline(facts, 0, "round{parent}");
	assert_timeline(facts, 1, "other round{child}");
}

Test(annotations, the_region_that_a_process_dies_in_is_kept)
{
	shell_run("cc " BUILD_WITH "awkward.c; " RECORD "./program killed");

	struct facts *facts = must_be_sound("trace");
	assert_timeline(facts, 0, "doomed!");
}

Test(annotations, signal_handlers_may_annotate)
{
	char *alarms = must_run("cc " BUILD_WITH "awkward.c; " RECORD "./program signals").out;
	struct facts *facts = must_be_sound("trace");

	assert_count(facts_calls(facts, "busy"), 50000);
	assert_count(facts_calls(facts, "alarm"), atoi(alarms));
}

Test(annotations, cxx_scopes_survive_exceptions_and_temporaries)
{
	must_run("c++ -O2 " BUILD_WITH "scopes.cpp; " RECORD "./program");

	struct facts *facts = must_be_sound("trace");
	assert_timeline(facts, 0, "initialise outer{a name too long to be stored inline 1 caught}");
}

Test(annotations, fortran_has_the_same_calls)
{
	need_command("gfortran");
	must_run("gfortran -Wall -Werror $BUILD/include/tracerun.F90 "
		 "$PROGRAMS/annotations/phases.f90 "
		 "-o program && ./program && " RECORD "./program");

	struct facts *facts = must_be_sound("trace");
	assert_timeline(facts, 0, "solve{padded done}");
	cr_assert_str_eq(facts_location(facts, 0)->name, "driver");
	cr_assert_eq(facts_metric_peak(facts, "iterations"), 12);
	cr_assert_eq(facts_metric_peak(facts, "residual"), 0.25);
	assert_contains(listing_of_exports("trace", ""), "ends:1");
}

Test(annotations, the_example_in_the_manual_works)
{
	struct outcome example = must_run("block() { awk -v fence='```'$1 '$0 == fence { on = 1; "
					  "next } on && /^```/ { exit } on' "
					  "$SOURCE/docs/annotations.md; }; block c >phases.c; "
					  "block sh | PREFIX=$BUILD bash -e");

	cr_assert_str_eq(example.out, "0.001\n");
	assert_contains(facts_timeline(must_be_sound("trace"), 0),
			"time loop{solve solve solve} converged");
	assert_contains(listing_of_json("phases.json"), "residual 0.001\n");
}
