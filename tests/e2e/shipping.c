#include "tests/support/expect.h"
#include "tests/support/facts.h"
#include "tools/job/options/options.h"

#define MAKE "make -s -C $SOURCE BUILD=$(realpath --relative-base=$SOURCE $BUILD) "

static void install(void)
{
	/* -o: what is under test has been built, and other tests are running it. */
	must_run(MAKE "-o all install DESTDIR=$PWD/stage PREFIX=/opt/tracerun && mv "
		      "stage/opt/tracerun moved");
}

Test(shipping, an_installation_works_after_it_is_moved)
{
	install();
	must_run("ln -s moved/bin/tracerun link; ./link -o one true && "
		 "TRACERUN_OUTPUT=two LD_PRELOAD=moved/lib/libshim.so sh -c 'cd /; /bin/echo "
		 "child'");
	must_be_sound("one");
	assert_contains(facts_process_property(must_be_sound("two"), "TRACERUN::COMMAND"),
			"/bin/echo child");
	cr_assert_str_eq(must_run("export PKG_CONFIG_PATH=moved/lib/pkgconfig; echo '#include "
				  "<tracerun.h>' | "
				  "gcc $(pkg-config --cflags tracerun) -fsyntax-only -x c - && "
				  "pkg-config --modversion tracerun")
				 .out,
			 TRACERUN_VERSION "\n");
	assert_contains(must_run("cat moved/share/modulefiles/tracerun/" TRACERUN_VERSION).out,
			"prepend-path PATH $prefix/bin");
}

Test(shipping, make_names_a_missing_library_before_it_compiles)
{
	struct outcome outcome =
		shell_run("PKG_CONFIG_LIBDIR=$PWD make -C $SOURCE BUILD=$PWD/build");

	assert_count(outcome.status, 2);
	assert_contains(outcome.err, "tracerun needs otf2 3.0 or later, and found none. Install "
				     "libopen-trace-format2-dev");
	must_run("test ! -e build");
}

Test(shipping, every_option_is_in_the_manual_and_its_page)
{
	const char *page = must_run("cat $BUILD/share/man/man1/tracerun.1").out;
	const char *manual = must_run("cat $SOURCE/docs/*.md").out;

	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		g_autofree char *variable = option_variable(id);
		g_autofree char *flag = g_strconcat("--", option_rows[id].name, NULL);

		assert_contains(page, variable);
		cr_assert(strstr(manual, flag), "no page of docs/ has %s", flag);
	}
}

static const char *completions(const char *words)
{
	return must_run(". $SOURCE/tools/package/completion.bash; COMP_WORDS=(%s); "
			"COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
			"_tracerun tracerun; echo ${COMPREPLY[@]}",
			words)
		.out;
}

Test(shipping, bash_completes_subcommands_and_their_options)
{
	assert_contains(completions("tracerun snaps"), "snapshot");
	cr_assert_str_eq(completions("tracerun -o trace --max-"), "--max-size --max-depth\n");
	cr_assert_str_eq(completions("tracerun report trace --form"), "--format\n");
	cr_assert_str_eq(completions("tracerun -o snaps"), "\n");
	cr_assert_str_eq(completions("tracerun ./app --max-"), "\n");
}

Test(shipping, a_shim_without_its_tool_warns_once_and_the_program_runs)
{
	struct outcome outcome = must_run("mkdir lib; cp $SHIM lib; LD_PRELOAD=$PWD/lib/libshim.so "
					  "sh -c '/bin/echo ran; true'");

	cr_assert_str_eq(outcome.out, "ran\n");
	assert_contains(outcome.err, "keep bin/ and lib/ together");
	cr_assert_str_eq(strchr(outcome.err, '\n'), "\n");
}
