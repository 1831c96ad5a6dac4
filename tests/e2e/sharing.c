/* Converting spools from several folders, and converting and reporting on several ranks. */
#include "tests/support/mpi.h"
#include "tests/support/spools/cluster.h"

static void generate(const char *folder)
{
	shell_scratch();
	cluster_generate(folder, (struct cluster_job){ 12, 2, 100, 0.01, 500, 100e-6 });
}

/* The anchor file holds a random id. */
static void assert_same_archive(const char *a, const char *b)
{
	must_run("diff -r %s/traces %s/traces >&2 && cmp %s/traces.def %s/traces.def >&2", a, b, a,
		 b);
	assert_text(
		must_run("otf2-print -I %s/traces.otf2 | grep -iv 'identifier\\|anchor'", a).out,
		must_run("otf2-print -I %s/traces.otf2 | grep -iv 'identifier\\|anchor'", b).out);
}

Test(folders, missing_ranks_are_named_and_can_be_added_later)
{
	generate("trace");
	must_run("tracerun convert -o whole trace && mkdir -p other/raw loose &&"
		 "mv trace/raw/node[12]-* other/raw && mv trace/raw/node4-1009-* loose");

	assert_contains(must_run("tracerun convert trace").err,
			"5 of 12 ranks are missing: 2-5, 9.");
	assert_count(must_be_sound_if_unfinished("trace")->ranks, 12);
	assert_contains(must_run("tracerun convert trace other").err,
			"1 of 12 ranks is missing: 9.");
	assert_lacks(must_run("tracerun convert trace loose other").err, "missing");
	assert_same_archive("trace", "whole");
}

Test(folders, more_ranks_than_descriptors_convert_and_report)
{
	shell_scratch();
	cluster_generate("trace", (struct cluster_job){ 1100, 100, 2, 0.01, 5 });
	assert_contains(must_run("ulimit -n 64; tracerun convert trace && "
				 "tracerun report --table regions trace | grep MPI_Send")
				.out,
			"2,200");
}

Test(folders, a_spool_that_was_copied_counts_once)
{
	generate("trace");
	must_run("cp -r trace copy && tracerun convert -o whole trace &&"
		 "tracerun convert -o both trace copy");
	assert_same_archive("both", "whole");
}

Test(folders, one_without_spools_is_refused_by_name)
{
	generate("trace");

	struct outcome outcome = shell_run("tracerun convert trace typo");
	assert_count(outcome.status, 1);
	assert_contains(outcome.err, "typo holds no spools");
	assert_text(must_run("ls -A trace").out, "raw\n");
}

MPI_TEST(sharing, three_ranks_convert_to_the_same_archive)
{
	generate("trace");
	must_run("tracerun convert -o alone trace");
	assert_contains(must_run("$MPIRUN -np 3 tracerun convert trace").err,
			"3 ranks shared the conversion");
	assert_same_events("trace", "alone");
	assert_text(must_run("ls -A trace").out, "traces\ntraces.def\ntraces.otf2\n");
}

/* Some calls on its locks are only counted, and it is killed with calls open. */
MPI_TEST(sharing, what_the_events_leave_in_memory_is_gathered)
{
	must_run("cc -pthread \"$PROGRAMS/cluster/lockers.c\" -o lockers");
	shell_run("tracerun -o trace --keep-raw --throttle-after 100 --throttle-calls 100 "
		  "--throttle-time 1ms ./lockers");

	const char *alone =
		must_run("tracerun convert -o alone trace 2>&1 | tail -n +2 | head -n -1").out;
	const char *shared = must_run("$MPIRUN -np 4 tracerun convert -o shared trace").err;
	assert_contains(alone, "throttled");
	assert_contains(alone, "was in ");
	assert_contains(shared, alone);
	assert_contains(shared, "4 ranks shared");
	assert_contains(must_run("otf2-print -G shared/traces.otf2").out, "COUNTED_ACQUISITIONS");
	assert_same_events("shared", "alone");
}

MPI_TEST(sharing, a_fault_is_reported_once)
{
	generate("trace");

	struct outcome outcome = shell_run("truncate -s 12000 trace/raw/node3-1007-0.spool &&"
					   "$MPIRUN -np 3 tracerun convert trace 2>log");
	cr_assert_neq(outcome.status, 0);
	assert_text(must_run("grep -c 'spool is cut short; the archive' log").out, "1\n");
	must_be_sound_if_unfinished("trace");
}

MPI_TEST(sharing, the_report_is_the_same_and_appears_once)
{
	static const char *const requests[] = { "--format json --table regions --tree",
						"--table regions --ranks 3-9", "" };

	generate("trace");
	must_run("tracerun convert trace");
	for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
		assert_text(must_run("$MPIRUN -np 3 tracerun report %s trace", requests[i]).out,
			    must_run("tracerun report %s trace", requests[i]).out);
	assert_text(must_run("ls -A trace").out, "traces\ntraces.def\ntraces.otf2\n");
}

MPI_TEST(sharing, causes_are_the_same)
{
	static const char *const jobs[] = {
		"$MPIRUN -np 3 ./ranks files", "./threads shared_lock",
		"--sample 1000 --counters process ./threads shared_barrier",
		"sh -c 'seq 1000000 | gzip | wc'"
	};

	must_run("$MPICC -O2 -g -w \"$PROGRAMS/causes/ranks.c\" -o ranks && cc -O2 -g -w "
		 "\"$PROGRAMS/causes/threads.c\" -o threads");
	for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
		must_run("tracerun -f -o trace %s && report='tracerun report --table all --format "
			 "json trace' &&"
			 "$report >alone && $MPIRUN -np 3 $report | diff - alone >&2 && grep -q "
			 "'\"cause\": \"' alone",
			 jobs[i]);
}

MPI_TEST(sharing, ids_that_only_the_events_give_stay_right)
{
	static const char *const options[] = { "--callstacks", "" };

	must_run("cc -g -pthread -I\"$SOURCE\" \"$PROGRAMS/annotations/phases.c\" -o phases");
	for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
		must_run("tracerun -f -o trace --no-convert %s sh -c './phases one; ./phases two; "
			 "./phases 3' &&"
			 "tracerun convert -f -o alone trace && $MPIRUN -np 3 tracerun convert "
			 "trace",
			 options[i]);
		assert_count(facts_calls(must_be_sound("trace"), "two"), 1);
		assert_text(must_run("tracerun report --format csv --tree trace | sort").out,
			    must_run("tracerun report --format csv --tree alone | sort").out);
	}
}

/* Runs `tracerun ARGUMENTS` as a rank of two, the way that srun would. */
#define AS_TASK "SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID="

Test(sharing, ranks_that_form_no_world_leave_the_work_to_one)
{
	generate("trace");
	must_run("tracerun convert -o alone trace");

	struct outcome outcome = must_run(AS_TASK "1 tracerun convert trace & " AS_TASK
						  "0 tracerun convert trace && wait $!");
	assert_contains(outcome.err, "could not form an MPI world");
	assert_same_archive("trace", "alone");
}

/* Runs `arguments` on two ranks, and lists in opened.RANK the files that each opens. */
static void watch_two_ranks(const char *arguments)
{
	need_command("strace");
	must_run("$MPIRUN -np 2 sh -c 'exec strace -f -e trace=openat "
		 "-o opened.$OMPI_COMM_WORLD_RANK$PMI_RANK tracerun %s'",
		 arguments);
}

MPI_TEST(sharing, a_rank_opens_only_its_share_of_the_spools)
{
	generate("trace");
	watch_two_ranks("convert trace");
	/* The leader also looks at the others' headers, before it removes them. */
	assert_text(must_run("grep -o '[^/\"]*\\.spool' opened.1 | sort -u | wc -l").out, "6\n");
}

MPI_TEST(sharing, each_rank_reads_its_own_part_of_the_profile)
{
	generate("trace");
	must_run("tracerun convert trace");
	watch_two_ranks("report --table regions trace");
	/* Every rank opens every file once, to check that it is whole. */
	assert_text(must_run("grep -c traces/0.evt opened.0; grep -c traces/11.evt opened.0").out,
		    "2\n1\n");
}

MPI_TEST(sharing, a_killed_rank_loses_no_spool)
{
	generate("trace");
	must_run("tracerun convert -o alone trace; ls trace/raw >before");
	need_command("strace");
	cr_assert_neq(shell_run("timeout 60 $MPIRUN -np 1 tracerun convert trace : -np 1 strace -f "
				"-o /dev/null -P $PWD/trace/raw/$(tail -n 1 before) -e trace=close "
				"-e inject=close:signal=KILL tracerun convert trace")
			      .status,
		      0);
	must_run("ls trace/raw | cmp - before && $MPIRUN -np 2 tracerun convert trace");
	assert_same_events("trace", "alone");
}

MPI_TEST(sharing, samples_are_converted_too)
{
	must_run("cc -g -O1 \"$PROGRAMS/observe/split.c\" -o app && tracerun -o trace "
		 "--no-convert --sample 1000 sh -c './app & ./app; wait' && "
		 "tracerun convert -o alone trace && $MPIRUN -np 3 tracerun convert trace");
	assert_same_events("trace", "alone");
	must_run("grep -q CALLING_CONTEXT_SAMPLE a.events");
}

MPI_TEST(sharing, each_rank_reads_its_own_events_for_the_findings)
{
	generate("trace");
	must_run("tracerun convert trace");
	watch_two_ranks("report trace");
	assert_text(must_run("for r in 0 1; do grep -o '[0-9]*\\.evt' opened.$r | sort | uniq -d | "
			     "wc -l; done")
			    .out,
		    "6\n6\n");
}
