#include "tests/support/build.h"
#include "tests/support/expect.h"
#include "tests/support/facts.h"

static void build_nested(void)
{
	must_run("gcc -g -finstrument-functions -DLIBRARY -shared -fPIC $PROGRAMS/core/nested.c -o "
		 "libnested.so");
	build_instrumented("core/nested.c", "-L. -lnested -Wl,-rpath,.");
}

/* Recording with the options and converting with them must agree. */
static void assert_keeps(const char *options, const char *timeline)
{
	must_run("rm -rf one two all; tracerun -o one %s ./app && tracerun --keep-raw -o all ./app "
		 "&& "
		 "tracerun convert -o two %s all",
		 options, options);
	cr_assert_str_eq(facts_timeline(must_be_sound("one"), 0), timeline,
			 "recording with %s gave %s", options,
			 facts_timeline(must_be_sound("one"), 0));
	cr_assert_str_eq(facts_timeline(must_be_sound("two"), 0), timeline,
			 "converting with %s gave %s", options,
			 facts_timeline(must_be_sound("two"), 0));
}

Test(filters, globs_depth_and_interfaces)
{
	build_nested();
	assert_keeps("--exclude 'in*,library_entry'",
		     "main{outer{library_helper} outer{library_helper}}");
	assert_keeps("--include 'in*' --exclude inlined", "inner inner");
	assert_keeps("--exclude '*er' --include outer --exclude 'lib*'",
		     "main{outer{inlined} outer{inlined}}");
	assert_keeps("--max-depth 2", "main{outer outer}");
	assert_keeps("--max-depth 2 --exclude outer",
		     "main{inner library_entry inner library_entry}");
	assert_keeps("--skip functions", "");
}

Test(filters, max_depth_survives_jumps_and_exceptions)
{
	build_instrumented("core/unwinding.cpp", "");
	assert_keeps("--max-depth 2", "main{relay afterwards relay afterwards descend}");
}

Test(filters, a_skipped_interface_leaves_no_records)
{
	build_instrumented("core/locks.c", "");
	must_run("tracerun -o one --only Functions ./app 5 && tracerun --keep-raw -o two ./app 5 "
		 "&& tracerun convert --skip pthread two");
	for (const char *const *trace = (const char *const[]){ "one", "two", NULL }; *trace;
	     trace++) {
		struct facts *facts = must_be_sound(*trace);

		assert_count(facts_calls(facts, "work"), 2);
		assert_count(facts_calls(facts, "pthread_*") +
				     facts_records(facts, "ThreadAcquireLock"),
			     0);
		cr_assert_str_eq(
			facts_property(facts->properties, "OTF2::THREAD_LOCK_EVENT_COMPLETE"),
			"false");
	}
}

Test(filters, excluded_functions_never_reach_the_spool)
{
	build_instrumented("core/containers.cpp", "");
	must_run("TRACERUN_INCLUDE='model::Table::fill(long, int), model::*::arrange' "
		 "TRACERUN_MAX_SIZE=64K "
		 "TRACERUN_OUTPUT=trace LD_PRELOAD=$SHIM ./app 2");
	cr_assert_str_eq(facts_timeline(must_be_sound("trace"), 0),
			 "model::Table::fill(long, int) model::Table::arrange() "
			 "model::Table::fill(long, int) model::Table::arrange()");
}

Test(filters, a_scorep_file_reads_the_same_however_it_was_saved)
{
	static const char kept[] = "main{outer{inner} outer{inner}}";

	build_nested();
	must_run("printf '# ours\\nSCOREP_REGION_NAMES_BEGIN\\n  EXCLUDE in* # short\\n    "
		 "lib*\\n\\n"
		 "  INCLUDE MANGLED inner\\nSCOREP_REGION_NAMES_END\\n' >clean\n"
		 "{ printf '\\xef\\xbb\\xbf'; sed 's/ /\\t/g; s/$/\\r/' clean; } >windows");
	assert_keeps("--filter clean", kept);
	assert_keeps("--filter windows", kept);
}

Test(filters, a_region_rule_cannot_rescue_an_excluded_file)
{
	build_instrumented("core/containers.cpp", "");
	must_run("echo 'SCOREP_FILE_NAMES_BEGIN EXCLUDE * INCLUDE */containers.cpp "
		 "SCOREP_FILE_NAMES_END\n"
		 "SCOREP_REGION_NAMES_BEGIN INCLUDE *std::* EXCLUDE MANGLED _ZN5model5Table[CD]* "
		 "*fill*' >rules\n"
		 "tracerun -o trace --filter rules ./app 1");
	cr_assert_str_eq(facts_timeline(must_be_sound("trace"), 0),
			 "main{model::Table::arrange()}");
}

Test(filters, a_wrong_file_is_refused_with_its_line_and_cause)
{
	static const char *const cases[][2] = {
		{ "\\nEXCLUDE f", "rules:2: EXCLUDE stands outside a block" },
		{ "SCOREP_REGION_NAMES_BEGIN\\r\\n\\r\\nf",
		  "rules:3: the pattern \"f\" needs INCLUDE or EXCLUDE" },
		{ "SCOREP_REGION_NAMES_BEGIN SCOREP_FILE_NAMES_BEGIN", "inside another block" },
		{ "SCOREP_REGION_NAMES_BEGIN SCOREP_FILE_NAMES_END",
		  "has no SCOREP_FILE_NAMES_BEGIN" },
		{ "SCOREP_FILE_NAMES_BEGIN EXCLUDE MANGLED f", "MANGLED belongs after" },
		{ "SCOREP_REGION_NAMES_BEGIN EXCLUDE f \\\\\\n g", "cannot end in a backslash" },
		{ "SCOREP_REGION_NAMES_BEGIN EXCLUDE f\\ninclude g",
		  "rules:2: keywords are in capitals" },
		{ "\\xff\\xfeS\\0C\\0", "save it as UTF-8" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct outcome outcome = shell_run(
			"printf '%s' >rules; tracerun --filter rules echo ran", cases[i][0]);

		cr_assert_eq(outcome.status, 125);
		cr_assert_str_empty(outcome.out);
		assert_contains(outcome.err, cases[i][1]);
	}
	assert_contains(shell_run("tracerun --filter absent true").err,
			"cannot read the filter file absent");
}

Test(filters, under_preload_a_wrong_file_gives_one_warning_and_the_program_runs)
{
	struct outcome outcome =
		must_run("echo EXCLUDE >rules; TRACERUN_QUIET=1 TRACERUN_FILTER=rules "
			 "TRACERUN_OUTPUT=trace LD_PRELOAD=$SHIM "
			 "sh -c '/bin/echo ran; /bin/true'");

	cr_assert_str_eq(outcome.out, "ran\n");
	assert_contains(outcome.err, "rules:1: ");
	cr_assert_str_eq(strchr(outcome.err, '\n'), "\n");
	must_be_sound("trace");
}
