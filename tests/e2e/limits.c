#include "tests/support/build.h"
#include "tests/support/expect.h"
#include "tests/support/facts.h"

#define TRACE "tracerun -o trace --throttle=off --sample off --only functions "

/* main, confine and a million steps. */
enum {
	EVENTS = 2 * 1000002
};

static uint64_t lost_events(struct facts *facts)
{
	return strtoull(facts_process_property(facts, "TRACERUN::LOST_EVENTS"), NULL, 10);
}

static void assert_stopped(struct outcome outcome, const char *cause)
{
	struct facts *facts = must_be_sound("trace");
	uint64_t kept = facts_calls(facts, "step");

	cr_assert_str_eq(outcome.out, "done\n");
	assert_contains(outcome.err, "events were lost");
	assert_contains(outcome.err, cause);
	cr_assert(kept > 0 && kept < 1000000);
	cr_assert(labs((long)(2 * kept + lost_events(facts)) - EVENTS) < 10,
		  "kept and lost do not add up");
}

static void assert_complete(const char *how)
{
	build_instrumented("core/confined.c", "");

	struct outcome outcome = shell_run(TRACE "./app %s", how);
	if (shell_run("./app %s", how).status == 77)
		cr_skip_test("this user may not %s", how);
	cr_assert_eq(outcome.status, 0, "%s", outcome.err);
	assert_count(facts_calls(must_be_sound("trace"), "step"), 1000000);
}

Test(limits, max_size_stops_recording_and_counts_the_loss)
{
	build_instrumented("core/confined.c", "");
	assert_stopped(must_run(TRACE "--max-size 1M --keep-raw ./app true"), "--max-size");
	cr_assert_leq(strtol(must_run("du -sk trace/raw").out, NULL, 10), 1024 + 64);
}

Test(limits, a_file_size_limit_stops_recording)
{
	build_instrumented("core/confined.c", "");
	assert_stopped(must_run("ulimit -Sf 300; " TRACE "./app true"), "ulimit -f");
}

Test(limits, the_spools_stay_until_the_archive_fits)
{
	build_instrumented("core/confined.c", "");
	struct outcome outcome = must_run("ulimit -f 300; " TRACE "./app true");

	assert_contains(outcome.err, "The spools are kept");
	must_run("test ! -e trace/traces.otf2");
	outcome.err = must_run("tracerun convert trace").err;
	assert_stopped(outcome, "ulimit -f");
}

Test(limits, running_out_of_address_space_stops_recording)
{
	build_instrumented("core/confined.c", "");
	assert_stopped(must_run(TRACE "./app no-memory"), "ulimit -v");
}

Test(limits, little_address_space_is_enough)
{
	assert_complete("little-memory");
}

Test(limits, mlockall_changes_nothing)
{
	assert_complete("mlockall");
}

Test(limits, recording_goes_on_after_chroot_and_setuid)
{
	assert_complete("setuid");
}

Test(limits, a_removed_folder_does_not_harm_the_program)
{
	build_instrumented("core/confined.c", "");
	struct outcome outcome = must_run(TRACE "./app 'rm -r trace'");

	cr_assert_str_eq(outcome.out, "done\n");
	assert_contains(outcome.err, "removed during the run");
}

#define ON_SMALL_DISK(commands)                                                          \
	"mkdir disk; unshare -rm sh -c 'mount -t tmpfs -o size=8M none disk && cd disk " \
	"&& " commands "'"

static void need_small_disk(void)
{
	if (shell_run("unshare -rm mount -t tmpfs none .").status)
		cr_skip_test("this user may not mount a file system in a namespace");
	build_instrumented("core/confined.c", "");
}

Test(limits, by_default_the_archive_and_the_program_keep_their_room)
{
	need_small_disk();
	assert_stopped(
		must_run(ON_SMALL_DISK(
			TRACE "../app true && head -c 2M /dev/zero >more && cp -r trace ..")),
		"--max-size");
}

Test(limits, a_full_disk_stops_recording_and_the_spools_convert_elsewhere)
{
	need_small_disk();
	assert_stopped(must_run(ON_SMALL_DISK(
			       "head -c 4M /dev/zero >filler && " TRACE
			       "--max-size 1G ../app true && tracerun convert -o ../trace trace")),
		       "disk was full");
}
