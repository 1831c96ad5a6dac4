/* An archive that was begun while its job ran is the one that the spools give afterwards. The tests
 * drive the rounds themselves, since a consumer works only if the machine has an idle core. */
#include "tools/convert/head_start.h"
#include "tests/support/build.h"
#include "tests/support/mpi.h"
#include "tools/convert/convert.h"
#include "tools/job/lifetime/procfs.h"
#include "tools/spool/spool.h"

#include <sys/stat.h>

#define DRAFT_EVENTS "early/.traces.partial/traces"
#define CALLS "../bench/programs/calls.c"

static bool exists(const char *path)
{
	return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Returns whether more rounds may help. */
static bool advance(struct head_start *head_start)
{
	static const _Atomic bool always = true;
	static struct convert_request request = { .output = "early",
						  .quiet = true,
						  .is_running = procfs_image_is_running,
						  .can_see = procfs_can_see };
	g_autoptr(GPtrArray) spools = spool_list("job/raw");

	request.spools = spools;
	return head_start_advance(head_start, &request, &always) >= 0;
}

static void start_job(const char *options, const char *command)
{
	must_run("rm -rf job early late over; (tracerun -q -o job --no-convert --throttle=off %s "
		 "%s; "
		 "touch over) &>output &\n"
		 "until [ -e over ] || [ $(du -sk job/raw | cut -f 1) -gt 2000 ]; do sleep .002; "
		 "done",
		 options, command);
}

/* The rate of the clock is measured over another time, so times may differ by a little. */
static void assert_as_if_converted_afterwards(void)
{
	must_run("tracerun convert -o late job\n"
		 "events() { for file in $(ls $1/traces | grep evt); do\n"
		 "	otf2-print -L ${file%%.evt} $1/traces.otf2; done |\n"
		 "	awk '$2 ~ /^[0-9]+$/ { $3 = \"\" } { gsub(/<[0-9]*>/, \"\"); print }'; }\n"
		 "events early >early.events; events late | diff early.events - | head >&2\n"
		 "[ ${PIPESTATUS[1]} = 0 ]");

	struct facts *early = must_be_sound("early"), *late = must_be_sound("late");
	cr_assert_float_eq(early->seconds, late->seconds, late->seconds * 50e-6);
	assert_text(facts_process_property(early, "TRACERUN::NOTE"),
		    facts_process_property(late, "TRACERUN::NOTE"));
}

/* Returns whether the archive has the events that were written early. */
static bool finish(struct head_start *head_start)
{
	g_autoptr(GPtrArray) spools = spool_list("job/raw");
	g_autoptr(GError) error = NULL;
	bool whole = false;

	shell_run("rm -rf begun; cp -rl " DRAFT_EVENTS " begun");
	cr_assert(convert(&(struct convert_request){ spools, "early", .quiet = true,
						     .head_start = head_start },
			  &whole, &error));
	cr_assert(whole && !exists(DRAFT_EVENTS));
	assert_as_if_converted_afterwards();
	return !shell_run("for file in begun/*; do [ $file -ef early/traces/${file#*/} ] || exit; "
			  "done")
			.status;
}

static void check(const char *options, const char *command)
{
	struct head_start *head_start = head_start_new();

	start_job(options, command);
	while (!exists("over"))
		cr_assert(advance(head_start));
	/* One round may notice a change, and the next learns what is final. */
	for (int i = 0; i < 3; i++)
		cr_assert(advance(head_start));
	cr_assert(finish(head_start), "the head start was not used");
}

static void build_many(const char *compiler, const char *name, const char *flags)
{
	must_run(
		"%s -O1 -g -DROUNDS=30000 -D_GNU_SOURCE -pthread \"$PROGRAMS/many/%s.c\" -o app %s",
		compiler, name, flags);
}

Test(head_start, functions_and_annotations)
{
	build_many("gcc", "marked", "-finstrument-functions -I\"$SOURCE\"");
	check("", "./app");
}

Test(head_start, files_with_call_stacks)
{
	build_many("gcc", "streams", "-fno-builtin -fno-inline");
	check("--sample 1000 --callstacks --heap", "./app");
}

Test(head_start, threads_and_their_waits)
{
	build_plain("core/locks.c", "");
	check("", "./app 14000");
}

Test(head_start, openmp)
{
	g_setenv("OMP_WAIT_POLICY", "passive", TRUE);
	build_many("gcc", "openmp", "-fopenmp");
	check("", "./app");
}

MPI_TEST(head_start, messages)
{
	must_run("$MPICC -O2 -g $SOURCE/tests/bench/programs/messages.c -o app");
	check("", "$MPIRUN -np 1 ./app 80000");
}

Test(head_start, is_thrown_away_when_a_later_process_changes_the_ids)
{
	struct head_start *head_start = head_start_new();

	build_instrumented(CALLS, "");
	start_job("", "bash -c 'mkfifo go; ./app 300000; : >ran; read <go; ./app 1'");
	must_run("until [ -e ran ]; do sleep .01; done");
	for (int i = 0; i < 3; i++)
		cr_assert(advance(head_start));
	must_run("ls " DRAFT_EVENTS "/*.evt; echo >go; until [ -e over ]; do sleep .01; done");
	cr_assert_not(finish(head_start));
	assert_count(facts_calls(must_be_sound("early"), "leaf"), 300001);
}

Test(head_start, gives_up_on_a_ring_and_leaves_nothing)
{
	build_instrumented(CALLS, "");
	must_run("tracerun -o job --no-convert --ring 16M ./app 300000");
	cr_assert_not(advance(head_start_new()));
	cr_assert_not(exists("early"));
}
