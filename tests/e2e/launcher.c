#include "tests/support/build.h"
#include "tests/support/expect.h"
#include "tests/support/facts.h"

#include <unistd.h>

static void assert_refused(const char *command, int status, const char *cause)
{
	struct outcome outcome = shell_run("%s", command);

	cr_assert_eq(outcome.status, status, "`%s` gave %d: %s", command, outcome.status,
		     outcome.err);
	assert_contains(outcome.err, cause);
	cr_assert_str_eq(strchr(outcome.err, '\n'), "\n", "more than one message:\n%s",
			 outcome.err);
	cr_assert_str_empty(outcome.out);
}

Test(launcher, passes_on_input_output_and_status)
{
	struct outcome outcome = shell_run(
		"echo in | tracerun -o trace sh -c 'read x; echo $x \"$1\"; exit 7' - 'a  b'");

	cr_assert_eq(outcome.status, 7);
	cr_assert_str_eq(outcome.out, "in a  b\n");
	assert_contains(outcome.err, "/trace/traces.otf2: 1 process, 1 thread, ");
	assert_contains(outcome.err, "tracerun report ");
	cr_assert_str_eq(facts_process_property(must_be_sound("trace"), "TRACERUN::END"),
			 "exited with status 7");
	cr_assert_str_eq(must_run("ls -A trace").out, "traces\ntraces.def\ntraces.otf2\n");
	must_run("otf2-print --silent -Werror trace/traces.otf2");
}

Test(launcher, dies_of_the_signal_that_killed_the_command)
{
	cr_assert_str_eq(must_run("python3 -c 'import subprocess as s; print(s.run([\"tracerun\", "
				  "\"-o\", \"trace\", "
				  "\"sh\", \"-c\", \"kill -USR1 $$\"]).returncode)'")
				 .out,
			 "-10\n");
	assert_contains(facts_process_property(must_be_sound("trace"), "TRACERUN::END"),
			"killed by signal 10");
}

Test(launcher, forwards_signals)
{
	struct outcome outcome =
		shell_run("tracerun -o trace sh -c 'trap \"exit 9\" TERM; touch ready; while :; do "
			  "sleep .01; done' &\n"
			  "until [ -e ready ]; do sleep .01; done; kill $!; wait $!");

	cr_assert_eq(outcome.status, 9);
	must_be_sound("trace");
}

Test(launcher, leaves_descriptors_signals_and_threads_as_they_were)
{
	static const char look[] = "sh -c 'ls /proc/$$/fd; exec grep -E "
				   "\"^(Sig(Blk|Ign|Cgt)|Threads)\" /proc/self/status'";

	/* Samples and the stack of a crash need handlers, which only /proc shows. */
	g_setenv("TRACERUN_SAMPLE", "off", TRUE);

	const char *plain = must_run("trap '' CHLD HUP; %s 5</dev/null", look).out;

	cr_assert_str_eq(must_run("trap '' CHLD HUP; tracerun -o one %s 5</dev/null", look).out,
			 plain);
	cr_assert_str_eq(
		must_run("trap '' CHLD HUP; TRACERUN_OUTPUT=two LD_PRELOAD=$SHIM %s 5</dev/null",
			 look)
			.out,
		plain);
	must_be_sound("two");
}

Test(launcher, quiet_prints_nothing)
{
	cr_assert_str_empty(must_run("tracerun -qfo one true").err);
	cr_assert_str_empty(
		must_run("TRACERUN_QUIET=Yes TRACERUN_OUTPUT=two LD_PRELOAD=$SHIM /bin/true").err);
	must_be_sound("two");
}

Test(launcher, each_run_gets_a_new_default_folder)
{
	must_run("tracerun true && tracerun true && LD_PRELOAD=$SHIM /bin/true");
	cr_assert_str_eq(must_run("ls -d tracerun-true-*/traces.otf2 | wc -l").out, "3\n");
}

Test(launcher, a_command_may_share_a_subcommands_name)
{
	must_run("printf '#!/bin/sh\\necho mine\\n' >report; chmod +x report");
	cr_assert_str_eq(must_run("PATH=$PWD:$PATH tracerun -- report").out, "mine\n");
	cr_assert_str_eq(must_run("PATH=$PWD:$PATH tracerun record report").out, "mine\n");
}

Test(launcher, help_and_version)
{
	cr_assert_str_eq(must_run("tracerun --version").out, "tracerun " TRACERUN_VERSION "\n");
	assert_contains(must_run("tracerun --help").out, "--max-size SIZE");
	assert_contains(must_run("tracerun convert --help").out, "--exclude");
}

Test(launcher, bad_commands_and_options_get_one_message_and_leave_nothing)
{
	must_run("touch plain");
	assert_refused("tracerun", 125, "no command");
	assert_refused("tracerun no-such-command", 127, "command not found");
	assert_refused("tracerun plain", 127, "write ./plain");
	assert_refused("tracerun ./plain", 126, "chmod +x");
	assert_refused("tracerun --bogus true", 125, "unknown option --bogus");
	assert_refused("tracerun -o", 125, "--output needs a value");
	assert_refused("tracerun --ring lots true", 125, "such as 64M");
	assert_refused("tracerun --max-depth 0 true", 125, "from 1 to 4096");
	assert_refused("tracerun --only mpi,shmem true", 125, "no interface \"shmem\"");
	assert_refused("TRACERUN_THROTTLE=maybe tracerun true", 125, "TRACERUN_THROTTLE cannot be");
	assert_refused("tracerun -o plain/trace true", 125, "cannot create the folder");
	assert_refused("tracerun -o /proc true", 125, "cannot write to /proc");
	cr_assert_str_eq(must_run("ls -A").out, "plain\n");
}

Test(launcher, an_earlier_trace_is_replaced_only_by_force)
{
	const char *before =
		must_run("tracerun -o trace true && cat trace/traces.* trace/traces/* | cksum").out;

	assert_refused("tracerun -o trace echo ran", 125, "--force");
	assert_refused("tracerun --force -o trace no-such-command", 127, "not found");

	struct outcome preloaded =
		must_run("TRACERUN_OUTPUT=trace LD_PRELOAD=$SHIM sh -c '/bin/echo ran; /bin/true'");
	cr_assert_str_eq(preloaded.out, "ran\n");
	assert_contains(preloaded.err, "already holds a trace");
	cr_assert_str_eq(strchr(preloaded.err, '\n'), "\n");
	cr_assert_str_eq(must_run("cat trace/traces.* trace/traces/* | cksum").out, before);

	must_run("touch trace/mine; tracerun --force -o trace echo ran && test -e trace/mine");
	cr_assert_str_eq(facts_process_property(must_be_sound("trace"), "TRACERUN::COMMAND"),
			 "echo ran");
}

Test(launcher, force_spares_a_users_own_raw_and_traces_folders)
{
	must_run("mkdir -p one/raw two/traces; touch one/raw/data two/traces/data");
	assert_refused("tracerun --force -o one true", 125, "no part of a trace");
	assert_refused("tracerun --force -o two true", 125, "no part of a trace");
	must_run("test -e one/raw/data -a -e two/traces/data");
}

Test(launcher, a_static_program_gets_a_warning_and_runs)
{
	must_run("echo 'int main(void) { return 4; }' | gcc -static -x c - -o app");

	struct outcome outcome = shell_run("tracerun -o one ./app");
	cr_assert_eq(outcome.status, 4);
	assert_contains(outcome.err, "statically linked");
	assert_contains(shell_run("tracerun -o two sh -c 'exec ./app'").err, "cannot be traced");
	must_be_sound("two");
}

Test(launcher, a_setuid_program_gets_a_warning_and_runs)
{
	if (geteuid() != 0)
		cr_skip_test("only root can give a file to another user");

	struct outcome outcome = must_run(
		"cp /bin/echo app; chown 65534 app; chmod u+s app; tracerun -o trace ./app ran");
	cr_assert_str_eq(outcome.out, "ran\n");
	assert_contains(outcome.err, "setuid");
}

Test(launcher, follows_no_planted_link_and_stores_no_environment_or_data)
{
	must_run("mkdir shared victim; ln -s ../victim shared/raw");
	assert_refused("tracerun --force -o shared true", 125, "no part of a trace");

	must_run("echo kept >precious; echo marzipan >data; SECRET=marzipan tracerun --keep-raw -o "
		 "trace "
		 "sh -c 'ln -s ../../precious trace/raw/$(uname -n)-$$-1.spool; exec cat data' "
		 "2>&1 || true");
	cr_assert_str_eq(must_run("cat precious; ls victim").out, "kept\n");
	cr_assert_str_empty(shell_run("for spool in trace/raw/*.spool; do head -c 4M $spool; done "
				      "| grep -a marzipan")
				    .out);
	cr_assert_gt(facts_io(must_be_sound("trace"), "data").read, 0);
}

Test(launcher, the_summary_never_lands_in_a_file_that_took_stderrs_number)
{
	must_run("TRACERUN_OUTPUT=trace LD_PRELOAD=$SHIM sh -c 'exec 2>data; echo mine >&2'");
	cr_assert_str_eq(must_run("cat data").out, "mine\n");
	must_be_sound("trace");
}

Test(launcher, the_shim_needs_only_libc_and_exports_none_of_its_own_names)
{
	cr_assert_str_empty(
		shell_run("readelf -d $SHIM | grep NEEDED | grep -v -e libc.so -e ld-linux").out);
	assert_lacks(must_run("nm -D --defined-only $SHIM").out, " stream_");
	assert_lacks(must_run("nm -D --defined-only $SHIM").out, " settings");
	assert_lacks(must_run("nm -D --defined-only $SHIM").out, " hook_");
	assert_lacks(must_run("nm -D --defined-only $SHIM").out, " dlopen");
}
