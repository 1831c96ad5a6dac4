/* Jobs across two hosts. */
#include "tests/support/hosts.h"
#include "tools/otf2/vocabulary.h"

#define ARCHIVE_ALONE "traces\ntraces.def\ntraces.otf2\n"

static void assert_a_rank_on_each_host(const char *trace)
{
	assert_text(must_run("otf2-print -G '%s/traces.otf2' | sed -n 's/^LOCATION_GROUP .*Name: "
			     "\"\\([^\"]*\\)\".*Parent: \"node::\\([^\"]*\\)\".*/\\1 on \\2/p'",
			     trace)
			    .out,
		    "MPI Rank 0 on one\nMPI Rank 1 on two\n");
}

static struct facts *must_be_whole(const char *trace)
{
	struct facts *facts = must_be_sound(trace);

	assert_a_rank_on_each_host(trace);
	assert_count(facts_messages(facts, 0, 1).count, 100);
	assert_count(facts_messages(facts, 1, 0).count, 100);
	assert_text(must_run("ls -A '%s'", trace).out, ARCHIVE_ALONE);
	return facts;
}

MPI_TEST(hosts, the_preload_and_the_options_reach_the_other_host)
{
	struct outcome outcome = on_hosts("tracerun -o 'a $b' --only mpi $ACROSS ./app");
	struct facts *facts = must_be_whole("a $b");

	assert_count(facts_calls(facts, "*"), facts_calls(facts, "MPI_*"));
	/* These hosts have one counter between them. */
	if (!shell_run("grep -qw tsc /sys/devices/system/clocksource/*/current_clocksource").status)
		assert_lacks(outcome.err, "clocks");
}

MPI_TEST(hosts, each_host_has_one_collector)
{
	struct outcome outcome =
		on_hosts("echo 5 >number; tracerun -o trace --sensor-file number $ACROSS ./app");
	struct facts *facts = must_be_sound("trace");

	assert_contains(outcome.err, "2 collectors used");
	cr_assert_geq(facts_tally(facts->metrics, "number"), 4);
	assert_count(facts->processes->len, 4);
}

MPI_TEST(hosts, ranks_that_are_each_traced_agree_on_one_archive)
{
	struct outcome outcome = on_hosts("$ACROSS tracerun --clock monotonic ./app");

	must_run("mv tracerun-job-* trace");
	must_be_whole("trace");
	assert_contains(outcome.err, "aligned 2 clocks");
}

MPI_TEST(hosts, a_preloaded_job_starter_forwards_too)
{
	on_hosts("LD_PRELOAD=$SHIM TRACERUN_OUTPUT=trace $ACROSS ./app");
	must_be_whole("trace");
}

MPI_TEST(hosts, local_spools_are_moved_at_the_end)
{
	struct outcome outcome = on_hosts("tracerun -o trace --spool-dir local --only mpi $ACROSS "
					  "sh -c './app; ls -1 local/*/raw trace/raw'");
	const char *shared = strstr(outcome.out, "trace/raw:");

	assert_contains(outcome.out, "two-");
	cr_assert(g_regex_match_simple("trace/raw:\ndescription\nhosts\nkey\n", shared, 0, 0), "%s",
		  shared);
	assert_count(facts_messages(must_be_sound("trace"), 1, 0).count, 100);
	assert_text(must_run("ls -A local").out, "");
}

MPI_TEST(hosts, the_local_spools_of_a_killed_rank_are_moved_too)
{
	on_hosts("! tracerun -o trace --spool-dir local $ACROSS ./app die");
	assert_count(facts_messages(must_be_sound_if_unfinished("trace"), 1, 0).count, 100);
	assert_a_rank_on_each_host("trace");
	assert_text(must_run("ls -A local").out, "");
}

MPI_TEST(hosts, one_that_cannot_see_the_folder_keeps_spools_to_add_later)
{
	struct outcome outcome = on_hosts("mkdir own far && hosts/ssh two mount --bind far own\n"
					  "tracerun -o own/trace --only mpi $ACROSS ./app");

	assert_contains(outcome.err, "two does not share");
	assert_contains(outcome.err, "1 of 2 ranks is missing: 1.");
	must_run("tracerun convert -o trace own/trace far/trace");

	struct facts *facts = must_be_whole("trace");
	assert_count(facts_calls(facts, "*"), facts_calls(facts, "MPI_*"));
}

MPI_TEST(hosts, ranks_on_both_share_a_conversion)
{
	struct outcome outcome =
		on_hosts("tracerun -o raw --no-convert --clock monotonic $ACROSS ./app\n"
			 "test ! -e raw/traces.otf2\n"
			 "tracerun convert -o alone raw\n"
			 "$ACROSS tracerun convert -o trace raw");

	assert_contains(outcome.err, "2 ranks shared");
	must_be_whole("trace");
	assert_same_events("trace", "alone");
}

Test(hosts_openmpi, the_users_own_way_of_passing_variables_still_works)
{
	mpi_choose("openmpi");

	struct outcome outcome =
		on_hosts("export A=a B=b; run() { tracerun -q $ACROSS \"$@\" sh -c 'echo $A$B'; }\n"
			 "run -x A -x B; run --mca mca_base_env_list 'A;B'");
	assert_text(outcome.out, "ab\nab\nab\nab\n");
}

Test(hosts_openmpi, lammps_melt_is_whole_and_in_order_with_clocks_500_s_apart)
{
	mpi_choose("openmpi");
	need_command("lmp");
	must_run("cc -shared -fPIC \"$PROGRAMS/cluster/skewed_clock.c\" -o skew.so");

	struct outcome outcome = on_hosts("tracerun -o trace --clock monotonic $ACROSS lmp "
					  "-in /usr/share/lammps/examples/melt/in.melt -log none");
	struct facts *facts = must_be_sound("trace");
	static const struct {
		const char *name;
		uint64_t calls;
	} counts[] = { { "MPI_Send", 2034 },   { "MPI_Irecv", 2034 },    { "MPI_Wait", 2034 },
		       { "MPI_Sendrecv", 78 }, { "MPI_Allreduce", 180 }, { "MPI_Bcast", 128 },
		       { "MPI_Barrier", 10 },  { "MPI_Reduce", 6 },      { "MPI_Scan", 2 } };

	for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
		assert_count(facts_calls(facts, counts[i].name), counts[i].calls);
	assert_count(facts_messages(facts, 0, 1).count, 1056);
	assert_count(facts_messages(facts, 0, 1).bytes, 30074996);
	assert_count(facts_messages(facts, 1, 0).count, 1056);
	assert_count(facts_messages(facts, 1, 0).bytes, 30072412);
	cr_assert(facts_tally(facts->call_sites, "*CommBrick::forward_comm*"));
	assert_a_rank_on_each_host("trace");
	assert_contains(outcome.err, "wall clocks were off by up to 500");
	cr_assert_lt(facts->seconds, 200);
}

#define AWAIT_RANKS "until [ -e ready0 -a -e ready1 ]; do sleep 0.1; done; rm ready?\n"

/* MPI_Init has long been overwritten, and there is no MPI_Finalize. */
Test(hosts_openmpi, a_killed_job_with_a_ring_has_its_clocks_aligned)
{
	mpi_choose("openmpi");
	must_run("cc -shared -fPIC \"$PROGRAMS/cluster/skewed_clock.c\" -o skew.so && $MPICC "
		 "\"$PROGRAMS/mpi/endless.c\" -o endless");

	struct outcome outcome = on_hosts(
		"tracerun -o trace --ring 64K --clock monotonic $ACROSS ./endless &\n" AWAIT_RANKS
		"kill $!; wait $! || tracerun convert trace");
	assert_contains(outcome.err, "--ring kept only");
	assert_contains(outcome.err, "aligned 2 clocks");
	cr_assert_lt(must_be_sound_if_unfinished("trace")->seconds, 200);
}

static void need_slurm(void)
{
	mpi_choose("mpich");
	need_command("srun");
	if (shell_run("test -x /usr/sbin/slurmd -a -x /usr/sbin/slurmctld").status)
		cr_skip_test("slurmd and slurmctld are not installed");
}

/* A time limit ends a job with the same signals, but takes a minute. */
Test(hosts_slurm, a_cancelled_job_leaves_its_trace)
{
	static const char *const traces[] = { "outer", "inner", "outer-local", "inner-local" };

	need_slurm();
	must_run("$MPICC \"$PROGRAMS/mpi/endless.c\" -o endless");
	on_hosts(". \"$PROGRAMS/cluster/start-slurm\"; srun='srun -N 2 --mpi=pmi2'\n"
		 "cancel() { job=$(sbatch --parsable -N 2 --wrap \"$2 ./endless\")\n" AWAIT_RANKS
		 "scancel $job; while squeue -h | grep -q .; do sleep 0.1; done\n"
		 "$srun tracerun convert $1; }\n"
		 "cancel outer \"tracerun -o outer $srun\"; cancel inner \"$srun tracerun -o "
		 "inner\"\n"
		 "cancel outer-local \"tracerun -o outer-local --spool-dir local $srun\"\n"
		 "cancel inner-local \"$srun tracerun -o inner-local --spool-dir local\"");
	for (size_t i = 0; i < G_N_ELEMENTS(traces); i++)
		assert_count(facts_calls(must_be_sound_if_unfinished(traces[i]), "MPI_Allreduce"),
			     4000);
}

Test(hosts_slurm, srun_works_in_both_orders_and_converts)
{
	need_slurm();

	struct outcome outcome =
		on_hosts(". \"$PROGRAMS/cluster/start-slurm\"; srun='srun -N 2 --mpi=pmi2'\n"
			 "tracerun -o outer --spool-dir local $srun ./app\n"
			 "$srun tracerun -o inner --keep-raw --clock monotonic ./app\n"
			 "$srun tracerun convert -o shared inner");
	must_be_whole("outer");
	must_be_whole("shared");
	assert_count(must_be_sound("inner")->ranks, 2);
	assert_contains(outcome.err, "2 ranks shared");
}

Test(hosts, a_rank_in_a_time_namespace_of_the_same_host_is_waited_for)
{
	on_hosts("export SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2; mkfifo up go\n"
		 "SLURM_PROCID=1 unshare --time --boottime 500 --fork "
		 "tracerun -o trace sh -c 'echo >up; read line <go' &\n"
		 "read line <up; SLURM_PROCID=0 tracerun -o trace true\n"
		 "test ! -e trace/traces.otf2; echo >go; wait $!");
	assert_count(must_be_sound("trace")->processes->len, 2);
}

/* FUSE stands in for NFS. */
Test(hosts, a_folder_on_a_network_file_system_gets_its_spools_at_the_end)
{
	need_command("bindfs");
	if (shell_run("test -w /dev/fuse").status)
		cr_skip_test("/dev/fuse cannot be used");

	struct outcome outcome = on_hosts(
		"mkdir server mounted local; bindfs server mounted; export TMPDIR=$PWD/local\n"
		"tracerun -o mounted/trace ls local mounted/trace/raw; echo\n"
		"tracerun -o mounted/direct --spool-dir mounted/direct ls local");
	cr_assert(g_regex_match_simple("^local:\ntracerun-spools-.*\n\nmounted/trace/raw:\n"
				       "description\nhosts\nkey\n\n$",
				       outcome.out, 0, 0),
		  "%s", outcome.out);
	cr_assert(must_be_sound("server/trace")->events);
	cr_assert(must_be_sound("server/direct")->events);
}

Test(spool_dir, a_snapshot_finds_local_spools)
{
	must_run("tracerun -o trace --spool-dir local sh -c 'tracerun snapshot -o early trace; :'");
	assert_contains(facts_process_property(must_be_sound("early"), PROPERTY_END),
			"is still running");
	must_be_sound("trace");
	assert_text(must_run("ls -A local").out, "");
}

Test(spool_dir, the_trace_appears_though_the_launcher_was_killed)
{
	shell_run("tracerun -o trace --spool-dir local sh -c 'kill -9 $PPID $$'");
	must_run("timeout 60 sh -c 'while [ -e trace/raw -o -e trace/.tracerun-lock ]; do sleep "
		 "0.05; done'");
	assert_contains(facts_process_property(must_be_sound("trace"), PROPERTY_END), "was killed");
	assert_text(must_run("ls -A local").out, "");
}

Test(spool_dir, one_that_cannot_be_made_costs_no_trace)
{
	struct outcome outcome =
		must_run("touch file; tracerun -o trace --spool-dir file/below true");

	assert_contains(outcome.err, "cannot keep its spools in");
	must_be_sound("trace");
}

Test(hosts, a_snapshot_does_not_call_a_process_on_another_host_killed)
{
	if (shell_run("unshare -ru hostname far").status)
		cr_skip_test("this user may not make a namespace with another host name");

	struct outcome outcome = must_run(
		"mkfifo up go; unshare -ru sh -c \"hostname far; tracerun -q -o trace sh -c ': "
		">up; : "
		"<go'\" &\n"
		": <up; tracerun snapshot -o early trace; status=$?; : >go; wait; exit $status");
	assert_lacks(outcome.err, "killed");
	assert_contains(outcome.err, "was last in");
	cr_assert_str_eq(facts_process_property(must_be_sound("early"), "TRACERUN::END"),
			 "may still be running");
}
