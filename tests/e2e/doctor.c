#include "tests/support/build.h"
#include "tests/support/expect.h"

static void assert_finding(const char *text, const char *verdict, const char *subject,
			   const char *detail)
{
	g_autofree char *pattern = g_strdup_printf("^  %s +%s .*%s", verdict, subject, detail);

	cr_assert(g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0),
		  "no line like \"%s\" in:\n%s", pattern, text);
}

Test(doctor, tries_tracing_and_names_the_limits)
{
	const char *told = must_run("ulimit -Sf 10000; tracerun doctor").out;

	assert_finding(told, "yes", "tracing", "trial run");
	assert_finding(told, "no", "no limits", "ulimit -f");
	assert_finding(told, "(yes|no)", "--kernel sched", "");
	assert_finding(told, "(yes|no)", "--counters cycles", "");
	cr_assert_str_empty(must_run("ls -A").out);
}

Test(doctor, examines_the_program_behind_a_starter)
{
	build_instrumented("core/locks.c", "");
	const char *told = strstr(must_run("tracerun doctor env -i ./app --help").out, "/app:");

	cr_assert_not_null(told);
	assert_finding(told, "yes", "its functions", "");
	assert_finding(told, "yes", "source lines", "");

	build_plain("core/locks.c", "-s");
	told = must_run("tracerun doctor -- ./app").out;
	assert_finding(told, "yes", "its functions", "by sampling.*-finstrument-functions");
	assert_finding(told, "no", "their names", "stripped");
}

Test(doctor, fails_for_a_static_or_missing_program)
{
	build_plain("core/locks.c", "-static");
	struct outcome outcome = shell_run("tracerun doctor ./app");

	cr_assert_eq(outcome.status, 1);
	assert_finding(outcome.out, "no", "tracing", "link it dynamically");
	cr_assert_eq(shell_run("tracerun doctor ./absent").status, 1);
	cr_assert_eq(shell_run("tracerun doctor --bogus").status, 2);
}
