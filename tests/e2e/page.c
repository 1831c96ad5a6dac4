/* The HTML page. tests/browser/checks.py uses it in each browser. */
#include "tests/support/report.h"
#include "tests/support/script.h"

#define MARKUP "</script><img src=x onerror=alert(1)><!--"

#define BROWSER_TEST(name)                     \
	static void name(const char *browser); \
	Test(page_in_chromium, name)           \
	{                                      \
		need_command("chromedriver");  \
		name("chromium");              \
	}                                      \
	Test(page_in_firefox, name)            \
	{                                      \
		need_command("firefox-esr");   \
		name("firefox");               \
	}                                      \
	static void name(const char *browser)

static void check(const char *browser, const char *checks)
{
	must_run("python3 -B $SOURCE/tests/browser/checks.py %s %s", browser, checks);
}

#define STEPS "rank; repeat 10 100; 0 call mix 10;"
#define BARRIER(time) #time " enter MPI_Barrier 'main at app.c:5'; 100 barrier; 100 leave; done;"

/* Rank 0 waits longest, but for rank 1, which only passes on the delay of rank 2. */
static void build_chain(void)
{
	script_build("t", STEPS "10 enter MPI_Recv 'pass at app.c:2'; 81 recv 1 0 8; 81 leave; 81 "
				"call smooth 99;" BARRIER(99) STEPS
		     "10 enter MPI_Recv 'pass at app.c:2'; 71 recv 2 7 4096; 71 leave; 71 call "
		     "smooth 80;"
		     "80 enter MPI_Send 'pass at app.c:3'; 80 send 0 0 8; 81 leave; 81 call smooth "
		     "90;" BARRIER(90) STEPS
		     "10 call load 70; 70 enter MPI_Send 'pass at app.c:3'; 70 send 1 7 4096; 71 "
		     "leave; 71 call smooth 89;" BARRIER(89) STEPS
		     "10 call smooth 28; 28 call sleep 96;" BARRIER(96));
}

BROWSER_TEST(a_finding_opens_on_its_cause_and_the_mouse_explores)
{
	build_chain();
	script_build(
		"small",
		"rank; repeat 10 200; 0 call mix 40; 40 call load 100; 100 call smooth 200; done");
	check(browser, "finding mouse cut_calls comparisons");
}

BROWSER_TEST(keys_fingers_a_phone_and_paper_will_do)
{
	build_chain();
	check(browser, "keys touch phone_and_paper");
}

BROWSER_TEST(a_kernel_leads_to_its_launch_and_back)
{
	need_command("clpeak");
	must_run("export POCL_CACHE_DIR=$PWD/cache; gcc -O2 -g $PROGRAMS/gpu/planted.c -lOpenCL -o "
		 "app && "
		 "./app tiny fixed && tracerun -o t ./app host fixed");
	check(browser, "launches");
}

BROWSER_TEST(samples_and_metrics_are_shown_as_what_they_are)
{
	must_run("mpicc.openmpi -O2 -g $PROGRAMS/mpi/late_work.c -o late && tracerun -o t "
		 "mpirun.openmpi -np 2 ./late");
	check(browser, "samples");
	must_run("gcc -g $PROGRAMS/observe/spike.c -o spike && tracerun -f -o t --heap --counters "
		 "process ./spike");
	check(browser, "metrics");
}

BROWSER_TEST(large_traces_keep_their_messages_or_say_what_is_left_out)
{
	g_autoptr(GString) ring = g_string_new(NULL);

	for (int rank = 0; rank < 16; rank++)
		g_string_append_printf(ring,
				       "rank; repeat 8000 1; 0.1 enter MPI_Sendrecv; 0.1 send %d 0 "
				       "8; 0.2 recv %d 0 8; 0.2 leave; done;",
				       (rank + 1) % 16, (rank + 15) % 16);
	script_build("t", "%s", ring->str);
	check(browser, "many_messages");
	must_run("rm -r t");
	script_build(
		"t",
		"rank; 0 call rare 2000; repeat 1000000 0.01; 2000 call MPI_Test 2000.005; done");
	check(browser, "summarised");
}

static void build_late_function(const char *name)
{
	script_build("t",
		     "rank; note '" MARKUP
		     "'; 0 enter MPI_Recv 'main at app.c:2'; 30 recv 1 0 8; 30 leave; 30 call "
		     "'void physics::detail::Solver<std::vector<int> >::relax(double, int)' 50;"
		     "rank; 0 call brief 1; 1 call '%s' 30; 30 enter MPI_Send; 30 send 0 0 8; 31 "
		     "leave; 31 call '%s' 45",
		     name, name);
}

BROWSER_TEST(names_and_source_stay_text)
{
	build_late_function(MARKUP);
	must_run("mkdir src && { seq 9; echo '\t</script><img src=x onerror=alert(2)>'; } "
		 ">src/app.c");
	check(browser, "markup labels");
}

static const char *sources(const char *options)
{
	return must_run("tracerun report --format html %s t | grep 'id=\"source-data\"'", options)
		.out;
}

Test(page, source_comes_only_on_request_and_only_from_the_folder)
{
	build_late_function("load");
	must_run("seq -f 'secret %%g' 20 >app.c && mkdir -p src/{a,b} && ln -s ../app.c src/app.c "
		 "&& ln -s .. src/up");
	assert_contains(sources(""), ">[]<");
	assert_lacks(sources("--source src"), "secret");
	assert_contains(sources("--source src"), "no such file");

	must_run("seq -f 'line %%g' 20 >src/a/app.c");
	const char *clean = sources("--source src");
	assert_contains(clean, "\"first\":5,\"lines\":[\"line 5\",");
	must_run("sed -i '1s/^/\\xef\\xbb\\xbf/; s/$/\\r/' src/a/app.c");
	cr_assert_str_eq(sources("--source src"), clean);

	must_run("cp src/a/app.c src/b");
	assert_contains(sources("--source src"), "several files");
	must_run("seq 3 >src/b/app.c");
	assert_contains(sources("--source src/b"), "no such line");
	assert_contains(shell_run("tracerun report -o page.html --source absent t").err,
			"absent is no folder");
	assert_contains(shell_run("tracerun report --source src t").err, "for the HTML page");
}

Test(page, a_findings_moment_is_a_wait_for_the_cause_that_it_names)
{
	build_chain();

	json_object *first = report_row(report_json("t"), "findings", 0);
	assert_value(first, "cause_location", 2);
	assert_value(first, "location", 1);
}
