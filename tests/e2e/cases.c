/* Runs each awkward but legal program of tests/programs/cases untraced, under the launcher and
 * under a bare preload. Tracing must change neither its status nor its output, and must leave a
 * sound archive that holds what the program's opening comment states:
 *
 *     build: FLAGS              extra compiler flags
 *     plugin: FLAGS -> FILE     also build the source as a shared object
 *     ranks: N                  run it with MPI
 *     status: N                 as a shell reports it
 *     calls: NAME N|>=N|stdout  times NAME is entered; stdout is the number that it prints last
 *     io: FILE READ WRITTEN     bytes, by the file's base name
 *     messages: N BYTES         point-to-point MPI messages
 *
 * CASES='glob' in the environment selects among the programs, and CASES_CC and CASES_CXX name other
 * compilers for those without MPI. */
#include "tests/support/expect.h"
#include "tests/support/facts.h"

#include <criterion/parameterized.h>
#include <stdlib.h>
#include <unistd.h>

#define CASES_FOLDER SOURCE_DIR "/tests/programs/cases"

struct case_file {
	char name[64];
};

struct test_case {
	const char *name;
	char *source;
	char *mpirun; /* Or "". */
	int status;
	char *untraced_output;
};

/* The values of the comment's lines for `key`. */
static GPtrArray *stated(const struct test_case *test, const char *key)
{
	g_autofree char *pattern = g_strdup_printf("^(?: \\*|!) +%s: *(.*)$", key);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	GPtrArray *values = g_ptr_array_new_with_free_func(g_free);

	for (g_regex_match(regex, test->source, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL))
		g_ptr_array_add(values, g_match_info_fetch(match, 1));
	return values;
}

static const char *first_stated(const struct test_case *test, const char *key)
{
	GPtrArray *values = stated(test, key);

	return values->len ? values->pdata[0] : NULL;
}

static uint64_t number(const char *text)
{
	return strtoull(text, NULL, 10);
}

static const char *compiler(const struct test_case *test)
{
	if (g_str_has_suffix(test->name, ".f90"))
		return *test->mpirun ? "mpif90.openmpi" : "gfortran";
	if (g_str_has_suffix(test->name, ".cpp"))
		return *test->mpirun ? "mpicxx.openmpi" : getenv("CASES_CXX") ?: "g++";
	return *test->mpirun ? "mpicc.openmpi" : getenv("CASES_CC") ?: "gcc";
}

static void build(const struct test_case *test)
{
	g_autoptr(GPtrArray) plugins = stated(test, "plugin");
	g_autofree char *compile = g_strdup_printf("cd built && %s -O1 -g '%s/%s'", compiler(test),
						   CASES_FOLDER, test->name);

	need_command(compiler(test));
	must_run("mkdir built && %s %s -o app", compile, first_stated(test, "build"));
	for (unsigned i = 0; i < plugins->len; i++) {
		g_auto(GStrv) parts = g_strsplit(plugins->pdata[i], " -> ", 2);

		must_run("%s %s -shared -fPIC -o %s", compile, parts[0], parts[1]);
	}
}

/* Runs the program in a new folder, and returns its output. */
static char *run(const struct test_case *test, const char *folder, const char *prefix)
{
	struct outcome outcome =
		shell_run("cp -r built %s && cd %s && %s ./app </dev/null", folder, folder, prefix);

	cr_assert_eq(outcome.status, test->status, "%s, %s: status %d, not %d\n%s", test->name,
		     folder, outcome.status, test->status, outcome.err);
	return outcome.out;
}

/* Cuts the last word off `output`, and returns it as a number. */
static uint64_t take_last_number(char *output)
{
	char *end = output + strlen(g_strchomp(output));

	while (end > output && g_ascii_isdigit(end[-1]))
		end--;

	uint64_t value = number(end);
	*end = '\0';
	return value;
}

static bool prints_a_count(const struct test_case *test)
{
	return g_regex_match_simple("calls: \\S+ stdout$", test->source, G_REGEX_MULTILINE, 0);
}

static void check_calls(const struct test_case *test, struct facts *facts, uint64_t printed)
{
	g_autoptr(GPtrArray) lines = stated(test, "calls");

	for (unsigned i = 0; i < lines->len; i++) {
		g_auto(GStrv) words = g_strsplit(lines->pdata[i], " ", 2);
		uint64_t got = facts_calls(facts, words[0]);
		bool right = g_str_has_prefix(words[1], ">=")  ? got >= number(words[1] + 2)
			     : g_str_equal(words[1], "stdout") ? got == printed
							       : got == number(words[1]);

		cr_expect(right, "%s: %s is entered %lu times, not %s", test->name, words[0], got,
			  words[1]);
	}
}

static void check_amounts(const struct test_case *test, struct facts *facts)
{
	g_autoptr(GPtrArray) files = stated(test, "io");
	const char *messages = first_stated(test, "messages");

	for (unsigned i = 0; i < files->len; i++) {
		g_auto(GStrv) words = g_strsplit(files->pdata[i], " ", 2);
		struct facts_bytes bytes = facts_io(facts, words[0]);
		g_autofree char *got = g_strdup_printf("%lu %lu", bytes.read, bytes.written);

		cr_expect_str_eq(got, words[1], "%s: %s has bytes %s, not %s", test->name, words[0],
				 got, words[1]);
	}
	if (messages) {
		struct facts_messages sent = facts_messages(facts, FACTS_ANY, FACTS_ANY);
		g_autofree char *got = g_strdup_printf("%lu %lu", sent.count, sent.bytes);

		cr_expect_str_eq(got, messages, "%s: messages %s, not %s", test->name, got,
				 messages);
	}
}

static void check_traced(const struct test_case *test, const char *folder, const char *prefix,
			 bool is_preload)
{
	char *output = run(test, folder, prefix);
	uint64_t printed = prints_a_count(test) ? take_last_number(output) : 0;
	g_autofree char *trace = g_strconcat(folder, "/trace", NULL);
	g_autofree char *anchor = g_strconcat(trace, "/traces.otf2", NULL);

	/* mpirun reports an abort in words that vary. */
	if (!*test->mpirun || !test->status)
		cr_expect_str_eq(output, test->untraced_output, "%s, %s: the output differs:\n%s",
				 test->name, folder, output);
	/* A process that is killed cannot start the converter, and a daemon starts it late. */
	if (is_preload && test->status && access(anchor, F_OK))
		must_run("tracerun convert %s", trace);
	if (g_str_has_prefix(test->name, "daemon"))
		must_run("for i in {1..600}; do [[ -e %s && ! -e %s/raw ]] && break; sleep 0.1; "
			 "done",
			 anchor, trace);

	struct facts *facts = facts_read(trace);
	const char *broken = facts_broken_rules(facts, test->status != 0);

	cr_assert(!*broken, "%s, %s: %s", test->name, folder, broken);
	check_calls(test, facts, printed);
	check_amounts(test, facts);
	facts_free(facts);
}

ParameterizedTestParameters(cases, tracing_is_harmless_and_complete)
{
	static struct case_file files[256];
	g_autoptr(GDir) folder = g_dir_open(CASES_FOLDER, 0, NULL);
	const char *wanted = getenv("CASES") ? getenv("CASES") : "*", *name;
	size_t count = 0;

	while (count < G_N_ELEMENTS(files) && (name = g_dir_read_name(folder)))
		if (g_pattern_match_simple(wanted, name))
			g_strlcpy(files[count++].name, name, sizeof(files->name));
	return cr_make_param_array(struct case_file, files, count);
}

ParameterizedTest(struct case_file *file, cases, tracing_is_harmless_and_complete)
{
	g_autofree char *path = g_build_filename(CASES_FOLDER, file->name, NULL);
	struct test_case test = { .name = file->name };

	cr_assert(g_file_get_contents(path, &test.source, NULL, NULL));

	const char *ranks = first_stated(&test, "ranks");
	test.mpirun = ranks ? g_strconcat("mpirun.openmpi -np ", ranks, NULL) : "";
	test.status = (int)number(first_stated(&test, "status"));
	build(&test);
	test.untraced_output = run(&test, "untraced", test.mpirun);
	if (prints_a_count(&test))
		take_last_number(test.untraced_output);

	g_autofree char *launcher = g_strconcat("tracerun -o trace ", test.mpirun, NULL);
	g_autofree char *preload = g_strconcat(
		test.mpirun, " env TRACERUN_OUTPUT=\"$PWD/trace\" LD_PRELOAD=\"$SHIM\"", NULL);

	check_traced(&test, "launched", launcher, false);
	check_traced(&test, "preloaded", preload, true);
}
