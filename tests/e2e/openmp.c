#include "tests/support/facts.h"
#include "tests/support/report.h"

/* Defines the test `name` for GCC with libgomp and for clang with libomp. */
#define OPENMP_TEST(name)        \
	static void name(void);  \
	Test(openmp_gcc, name)   \
	{                        \
		build("gcc");    \
		name();          \
	}                        \
	Test(openmp_clang, name) \
	{                        \
		build("clang");  \
		name();          \
	}                        \
	static void name(void)

static void prepare(const char *compiler)
{
	need_command(compiler);
	g_setenv("OMP_WAIT_POLICY", "passive", TRUE);
	g_setenv("OMP_CANCELLATION", "true", TRUE);
}

static void build(const char *compiler)
{
	prepare(compiler);
	must_run("%s -O2 -g -fopenmp \"$PROGRAMS/openmp/constructs.c\" -o app", compiler);
}

static struct facts *read_balanced(void)
{
	struct facts *facts = must_be_sound("trace");

	assert_count(facts_records(facts, "ThreadJoin"), facts_records(facts, "ThreadFork"));
	assert_count(facts_records(facts, "ThreadTeamEnd"),
		     facts_records(facts, "ThreadTeamBegin"));
	return facts;
}

/* The command must print `output`, traced or not. */
static struct facts *trace(const char *command, const char *output)
{
	cr_assert_str_eq(must_run("%s", command).out, output);
	cr_assert_str_eq(must_run("tracerun -qf -o trace %s", command).out, output);

	struct facts *facts = read_balanced();
	for (guint i = 0; i < facts->locations->len; i++)
		cr_assert(!strstr(facts_timeline(facts, i), "^") &&
				  !strstr(facts_timeline(facts, i), "}!"),
			  "a region has no end: %s", facts_timeline(facts, i));
	return facts;
}

static uint64_t count_printed(const char *pattern)
{
	return strtoull(shell_run("otf2-print -A trace/traces.otf2 | grep -cE '%s'", pattern).out,
			NULL, 10);
}

OPENMP_TEST(teams_of_changing_size_have_their_members)
{
	struct facts *facts = trace("./app teams", "162\n");

	assert_count(facts_records(facts, "ThreadFork"), 6);
	assert_count(facts_records(facts, "ThreadTeamBegin"), 15);
	assert_count(facts_calls(facts, "!$omp parallel @constructs.c:20"), 15);
	assert_count(facts_calls(facts, "!$omp barrier @constructs.c:23"), 15);
	assert_count(facts_calls(facts, "!$omp implicit barrier @constructs.c:20"), 15);
	assert_count(count_printed("^GROUP.*COMM_GROUP.*OpenMP.* 2 Members"), 1);
	cr_assert_str_eq(facts_location(facts, 1)->name, "OMP thread 1");
}

OPENMP_TEST(loops_are_regions)
{
	struct facts *facts = trace("./app loops", "0 1 2 3 7050\n");

	assert_count(facts_calls(facts, "!$omp for @constructs.c:*"), 8);
	assert_count(facts_calls(facts, "!$omp ordered @constructs.c:*"), 4);
	assert_count(facts_calls(facts, "!$omp implicit barrier *"), 8);
}

OPENMP_TEST(locks_and_critical_sections_have_their_order)
{
	struct facts *facts = trace("./app locks", "100\n");

	assert_count(facts_calls(facts, "!$omp critical sblock @constructs.c:*"), 40);
	assert_count(count_printed("^THREAD_ACQUIRE_LOCK.*OpenMP"), 120);
	assert_count(count_printed("^THREAD_RELEASE_LOCK.*OpenMP"), 120);
	/* Three locks, and the nestable one three times over. */
	assert_count(count_printed("^THREAD_ACQUIRE_LOCK.*OpenMP.*Order: 20$"), 6);
	assert_count(count_printed("^THREAD_ACQUIRE_LOCK.*OpenMP.*Order: 21$"), 0);
	assert_value(report_find(report_json("trace"), "locks", "name", "plain_lock"),
		     "acquisitions", 20);
}

OPENMP_TEST(every_task_is_created_and_completed_once)
{
	struct facts *facts = trace("./app tasks", "55\n");
	const char *ids =
		"otf2-print trace/traces.otf2 | sed -n 's/^THREAD_TASK_%s.*Team//p' | sort -u";

	assert_count(facts_records(facts, "ThreadTaskCreate"), 176);
	assert_count(facts_records(facts, "ThreadTaskComplete"), 176);
	assert_count(facts_calls(facts, "!$omp taskwait @*"), 88);
	cr_assert_str_eq(must_run(ids, "CREATE").out, must_run(ids, "COMPLETE").out);
}

OPENMP_TEST(tasks_keep_their_data_events_and_bounds)
{
	assert_count(facts_calls(trace("./app task_data", "9953\n"), "!$omp task @*"), 6);
}

OPENMP_TEST(task_reductions_give_their_sums)
{
	assert_count(facts_calls(trace("./app reductions", "4980\n"), "!$omp task @*"), 15);
}

OPENMP_TEST(teams_nest)
{
	struct facts *facts = trace("./app nested", "36\n");

	assert_count(facts_records(facts, "ThreadFork"), 21);
	assert_count(facts_records(facts, "ThreadTeamBegin"), 30);
	assert_count(facts_calls(facts, "!$omp parallel @constructs.c:138"), 12);
}

static void assert_thread_1_was_late(void)
{
	json_object *wait = report_row(report_json("trace"), "wait_sites", 0);

	assert_text(wait, "kind", "openmp_barrier");
	assert_value(wait, "cause_thread", 1);
	cr_assert_gt(report_number(wait, "seconds"), 0.1);
}

OPENMP_TEST(the_report_blames_the_late_thread_and_not_the_idle_time)
{
	must_run("tracerun -q -o trace ./app imbalance");
	assert_thread_1_was_late();

	json_object *barrier = report_find(report_json("trace"), "regions", "name",
					   "!$omp implicit barrier @constructs.c:150");
	cr_assert_lt(report_number(barrier, "inclusive_seconds"), 1);
}

OPENMP_TEST(cancellation_discards_tasks_and_leaves_later_barriers_in_step)
{
	trace("./app cancel", "0\n");
	assert_thread_1_was_late();
}

OPENMP_TEST(a_kill_in_a_task_leaves_every_team_closed)
{
	assert_count(shell_run("tracerun -q -o trace ./app killed").status, 137);
	assert_count(facts_records(read_balanced(), "ThreadTaskComplete"), 0);
}

OPENMP_TEST(a_forked_child_has_teams_of_its_own)
{
	assert_count(facts_records(trace("./app forks", "1\n"), "ThreadTeamBegin"), 2);
}

OPENMP_TEST(a_ring_a_pause_and_a_skip_leave_sound_archives)
{
	must_run("tracerun -q -o trace --ring 64K ./app many");

	uint64_t forks = facts_records(read_balanced(), "ThreadFork");
	cr_assert(forks > 0 && forks < 20000);
	must_run("tracerun -qf -o trace --paused ./app tasks");
	assert_count(facts_records(read_balanced(), "ThreadT*"), 0);
	must_run("tracerun -qf -o trace --skip openmp ./app tasks");
	assert_count(facts_calls(read_balanced(), "!$omp*"), 0);
}

Test(openmp, fortran)
{
	prepare("gfortran");
	must_run("gfortran -O2 -g -fopenmp \"$PROGRAMS/openmp/sum.f90\" -o app");

	struct facts *facts = trace("./app", "55\n");
	assert_count(facts_calls(facts, "!$omp parallel @sum.f90:11"), 2);
	assert_count(count_printed("^THREAD_ACQUIRE_LOCK.*OpenMP.*Order: 10$"), 3);
}

Test(openmp, each_private_runtime_serves_its_own_plugin)
{
	prepare("clang");
	/* A renamed copy of libgomp, as Python packages bring. */
	must_run(
		"sed 's/libgomp\\.so\\.1/libcopy.so.1/' $(gcc -print-file-name=libgomp.so.1) "
		">libcopy.so.1;"
		"P=\"$PROGRAMS/openmp\"; gcc \"$P/host.c\" -o app -ldl &&"
		"gcc -g -fopenmp -fPIC -c \"$P/plugin.c\" && gcc -shared plugin.o -lgomp -o a.so &&"
		"gcc -shared plugin.o libcopy.so.1 -Wl,-rpath,\"$PWD\" -o b.so && cp b.so c.so &&"
		"clang -g -fopenmp -fPIC -shared \"$P/plugin.c\" -o d.so");

	struct facts *facts = trace("./app ./a.so ./b.so ./c.so ./d.so", "3\n3\n3\n3\n");
	assert_count(facts_records(facts, "ThreadTeamBegin"), 12);
	assert_count(facts_calls(facts, "!$omp barrier @plugin.c:*"), 12);
}

Test(openmp, code_from_gcc_on_libomp_is_recorded_once)
{
	prepare("clang");
	must_run("gcc -O2 -g -fopenmp -c \"$PROGRAMS/openmp/constructs.c\" && clang -fopenmp "
		 "constructs.o -o app");
	assert_count(facts_calls(trace("./app teams", "162\n"), "!$omp parallel @constructs.c:20"),
		     15);
	trace("./app locks", "100\n");
	assert_count(count_printed("^THREAD_RELEASE_LOCK.*OpenMP"), 120);
}

Test(openmp, code_from_an_old_gcc)
{
	must_run("gcc -g \"$PROGRAMS/openmp/old_abi.c\" -lgomp -o app");
	assert_count(facts_calls(trace("./app", "2\n"), "!$omp implicit barrier @old_abi.c:*"), 2);
}

Test(openmp, the_programs_own_tool_keeps_its_place)
{
	build("clang");
	must_run("gcc -shared -fPIC \"$PROGRAMS/openmp/tool.c\" -o tool.so");
	g_setenv("OMP_TOOL_LIBRARIES", "./tool.so", TRUE);

	struct facts *facts = trace("./app teams", "the tool was asked\n162\n");
	assert_contains(facts_process_property(facts, "TRACERUN::NOTE"), "an OMPT tool of its own");
}
