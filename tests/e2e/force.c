/* --force replaces a trace only once its job is over and the new command has started. */
#include "tests/support/mpi.h"

/* A job that writes 100 times, waits to be told to go on, and writes 20 times more. */
#define JOB "sh ./job.sh"
#define FORCE "tracerun -f -o trace touch ran"
#define CONTENTS "cd trace; ls -A; find . -type f | sort | xargs cksum"

static void write_job(void)
{
	must_run("mkfifo up go; w='dd if=/dev/zero of=/dev/null bs=1 status=none count'\n"
		 "echo \"$w=100; : >up; : <go; $w=20\" >job.sh");
}

static void assert_left_alone(const char *start, const char *meanwhile, const char *intruder)
{
	struct outcome outcome = shell_run(
		"rm -rf trace; %s & : <up; %s; %s 2>told; : >go; wait\n"
		"timeout 60 sh -c 'while [ -e trace/raw/description ]; do sleep .02; done'\n"
		"tracerun convert trace; cat told",
		start, meanwhile, intruder);

	assert_contains(outcome.out, "still running");
	assert_count(facts_calls(must_be_sound("trace"), "write"), 120);
}

Test(force, a_running_job_keeps_its_folder_however_it_was_started)
{
	write_job();
	assert_left_alone("tracerun -o trace " JOB, ":", FORCE);
	assert_left_alone("tracerun -o trace --no-convert " JOB, ":", FORCE);
	assert_left_alone("tracerun -o trace --spool-dir local " JOB, ":", FORCE);
	assert_left_alone("TRACERUN_OUTPUT=trace LD_PRELOAD=$SHIM " JOB, ":", FORCE);
	assert_left_alone("tracerun -o trace " JOB, "kill -9 $!; wait $!", FORCE);
	must_run("test ! -e ran");
}

Test(force, no_other_command_takes_a_running_jobs_folder)
{
	write_job();
	must_run("tracerun --keep-raw -o other true");
	assert_left_alone("tracerun -o trace " JOB, ":",
			  "TRACERUN_FORCE=1 TRACERUN_OUTPUT=trace LD_PRELOAD=$SHIM /bin/echo");
	assert_left_alone("tracerun -o trace " JOB, ":", "tracerun convert -f -o trace other");
	assert_left_alone("tracerun -o trace " JOB, ":", "tracerun snapshot -f -o trace other");
}

MPI_TEST(force, ranks_replace_a_finished_job_but_not_a_running_one)
{
	write_job();
	assert_left_alone("tracerun -o trace " JOB, ":", "$MPIRUN -np 2 " FORCE);
	must_run("test ! -e ran && $MPIRUN -np 3 " FORCE);
	assert_count(must_be_sound("trace")->processes->len, 3);
	assert_text(must_run("ls -A trace").out, "traces\ntraces.def\ntraces.otf2\n");
}

Test(force, a_job_on_another_host_keeps_its_folder)
{
	if (shell_run("unshare -ru hostname far").status)
		cr_skip_test("this user may not make a namespace with another host name");
	write_job();
	must_run("echo 'hostname far; exec tracerun -o trace " JOB "' >far.sh");
	assert_left_alone("unshare -ru sh far.sh", ":", FORCE);
	assert_left_alone("unshare -ru sh far.sh", ":", "tracerun convert trace");
	assert_left_alone("unshare -ru sh far.sh", "kill -9 $!; wait $!",
			  "{ " FORCE " 2>&1 | sed 's/may still be/still/' >&2; }");
}

Test(force, a_conversion_is_not_interrupted)
{
	struct outcome outcome = shell_run("tracerun --no-convert -o trace true\n"
					   "flock trace/.tracerun-lock " FORCE);

	assert_count(outcome.status, 125);
	assert_contains(outcome.err, "still running");
}

Test(force, a_killed_job_is_replaced)
{
	shell_run("tracerun -o trace sh -c 'kill -9 $PPID $$'");
	must_run("timeout 60 sh -c 'until " FORCE "; do sleep .05; done'");
	assert_text(facts_process_property(must_be_sound("trace"), "TRACERUN::COMMAND"),
		    "touch ran");
}

MPI_TEST(force, a_command_that_cannot_start_costs_no_trace)
{
	static const char *const failures[] = {
		"tracerun -f -o trace ./mistyped",
		"tracerun -f -o trace --ring lots true",
		"tracerun -f -o trace ./script",
		"tracerun -f -o trace $MPIRUN -np 2 ./mistyped",
		"ulimit -f 1; tracerun -f -o trace true",
	};

	must_run("printf '#!/no/shell\\n' >script; chmod +x script; tracerun --keep-raw -o trace "
		 "true");

	const char *before = must_run(CONTENTS).out;
	for (size_t i = 0; i < G_N_ELEMENTS(failures); i++) {
		cr_assert_neq(shell_run("%s", failures[i]).status, 0, "%s", failures[i]);
		cr_assert_str_eq(must_run(CONTENTS).out, before, "%s", failures[i]);
	}
}

Test(force, a_launcher_that_is_killed_before_anything_is_traced_costs_no_trace)
{
	must_run("echo 'int main(void) { return kill(getppid(), 9); }' | gcc -w -static -x c - -o "
		 "app\n"
		 "printf '#!/no/shell\\n' >script; chmod +x script; tracerun -o trace true");

	const char *before = must_run(CONTENTS).out;
	shell_run("tracerun -f -o trace ./app; tracerun convert trace; tracerun -f -o trace "
		  "./script");
	cr_assert_str_eq(must_run(CONTENTS).out, before);
}

/* So looks the spool of mpirun for a moment, before its header says that it is no rank's. */
Test(force, a_spool_that_has_no_header_yet_costs_no_trace)
{
	must_run("echo 'int main(void) { char name[] = \"trace/raw/host-1-0.spool\"; "
		 "creat(name, 0644); usleep(300000); unlink(name); return 1; }' | "
		 "gcc -w -static -x c - -o app; tracerun -o trace true");

	const char *before = must_run(CONTENTS).out;
	cr_assert_eq(shell_run("tracerun -f -o trace ./app").status, 1);
	cr_assert_str_eq(must_run(CONTENTS).out, before);
}

Test(force, the_earlier_trace_makes_room_while_the_new_job_runs)
{
	must_run("tracerun -o trace true; tracerun -f -o trace timeout 60 sh -c "
		 "'until [ \"$(ls -A trace)\" = raw ]; do sleep .05; done'");
}
