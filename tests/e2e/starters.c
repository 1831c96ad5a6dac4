/* Ranks that each start tracerun find each other, under any starter and without flock(). */
#include "tests/support/hosts.h"

#define NO_FLOCK "cc \"$PROGRAMS/launch/no_flock.c\" -o no_flock && ./no_flock "
#define ARCHIVE_ALONE "traces\ntraces.def\ntraces.otf2\n"

Test(starters, ranks_with_one_id_are_one_job_whatever_their_parents)
{
	static const char *const starters[] = {
		"PMI_RANK=$r PMI_SIZE=2 I_MPI_HYDRA_UUID=u",
		"PMI_RANK=$r PMI_SIZE=2 FLUX_TASK_RANK=$r FLUX_JOB_SIZE=2 FLUX_JOB_ID=f",
		"PALS_RANKID=$r PALS_APID=p",
		"JSM_NAMESPACE_RANK=$r JSM_NAMESPACE_SIZE=2 PMIX_NAMESPACE=1",
		"PMIX_RANK=$r PMIX_NAMESPACE=n",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(starters); i++) {
		must_run("rm -rf trace*; mkfifo meet%zu; for r in 0 1; do ( %s tracerun -o trace "
			 "sh -c "
			 "\"if [ $r = 0 ]; then read x <meet%zu; else echo >meet%zu; fi\"; exit ) "
			 "& done; wait",
			 i, starters[i], i, i);
		assert_count(must_be_sound("trace")->processes->len, 2);
		assert_text(must_run("echo trace*").out, "trace\n");
	}
}

/* Each job's ranks have one parent, and wait until those of both are there. */
Test(starters, two_jobs_without_an_id_are_neither_killed_nor_merged)
{
	struct outcome outcome =
		must_run("export PMI_SIZE=2 SLURM_JOB_ID=7 PBS_JOBID=7; job() { for r in 0 1; do "
			 "PMI_RANK=$r tracerun -o trace "
			 "bash -c 'echo >>up; until mapfile lines <up; ((${#lines[@]} == 4)); do "
			 ":; done' & done; wait; }; job & job & wait");

	assert_contains(outcome.err, "give both folders to `tracerun convert`");
	assert_count(must_be_sound("trace")->processes->len, 2);
	assert_count(must_be_sound(g_strchomp(must_run("echo trace-*").out))->processes->len, 2);
}

MPI_TEST(no_flock, ranks_record_and_convert)
{
	mpi_build("exchange");
	must_run(NO_FLOCK "$MPIRUN -np 2 tracerun -o trace ./app && ./no_flock tracerun -o later "
			  "--no-convert $MPIRUN -np 2 ./app &&"
			  "for i in 1 2 3; do ./no_flock tracerun convert later & done; wait");
	assert_count(facts_messages(must_be_sound("trace"), 0, 1).count, 100);
	assert_count(facts_messages(must_be_sound("later"), 0, 1).count, 100);
	assert_text(must_run("ls -A trace").out, ARCHIVE_ALONE);
	assert_text(must_run("ls -A later").out, ARCHIVE_ALONE);
}

Test(no_flock, many_ranks_start_at_once)
{
	must_run(NO_FLOCK "bash -c 'for r in {0..15}; do SLURM_PROCID=$r SLURM_STEP_NUM_TASKS=16 "
			  "SLURM_STEP_ID=0 tracerun -o trace true & done; wait'");
	assert_count(must_be_sound("trace")->processes->len, 16);
	assert_text(must_run("ls -A trace").out, ARCHIVE_ALONE);
}

Test(no_flock, a_killed_launcher_leaves_nothing_in_the_way)
{
	shell_run(NO_FLOCK "tracerun -o trace sh -c 'kill -9 $PPID $$'");
	must_run("./no_flock tracerun convert trace");
	must_be_sound("trace");
	assert_text(must_run("ls -A trace").out, ARCHIVE_ALONE);
}
