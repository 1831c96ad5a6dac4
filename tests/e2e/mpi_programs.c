/* MPI as programs really use it: other languages, tools, plugins, errors and jobs that go wrong. */
#include "tests/support/mpi.h"

static void assert_pings(struct facts *facts, uint64_t pings)
{
	assert_count(facts_calls(facts, "MPI_Send"), pings);
	assert_count(facts_messages(facts, FACTS_ANY, FACTS_ANY).count, pings);
	assert_count(facts_records(facts, "MpiRecv"), pings);
}

/* The names come from the compiler here, and not from the generator that makes the wrappers. */
MPI_TEST(mpi_programs, every_function_of_the_header_is_wrapped)
{
	must_run("echo '#include <mpi.h>' >all.c && "
		 "CCACHE_DISABLE=1 $MPICC -aux-info declared -fsyntax-only all.c && "
		 "grep -oP 'extern \\w+ \\KMPIX?_\\w+(?= \\()' declared | sort -u >functions && "
		 "(( $(wc -l <functions) > 350 ))");
	assert_text(must_run("strings \"$SHIM\" | sort -u >known;"
			     "sed 'p; s/^/P/' functions | sort | comm -23 - known")
			    .out,
		    "");
	assert_text(must_run("nm \"$BUILD/lib/tracerun/mpi-${MPICC#*.}.so\" | "
			     "sed -n 's/.* wrap_//p' | sort | comm -13 - functions")
			    .out,
		    "");
}

MPI_TEST(mpi_programs, queries_are_recorded_only_on_request)
{
	struct facts *facts = mpi_trace("ping", 2);

	assert_count(facts_calls(facts, "MPI_Comm_rank"), 0);
	assert_count(facts_tally(facts->call_sites, "MPI_Send from ping at *ping.c:11"), 3);
	assert_contains(facts_timeline(facts, 0), " MPI_Send MPI_Send MPI_Send MPI_Barrier ");
	must_run("tracerun --mpi-queries -o all $MPIRUN -np 2 ./app");
	assert_count(facts_calls(must_be_sound("all"), "MPI_Comm_rank"), 2);
}

static void check_binding(int binding)
{
	static const char *const once_per_rank[] = { "Init", "Comm_rank", "Gatherv",
						     "Comm_get_attr", "Finalize" };

	must_run("$MPIFC -g -fallow-argument-mismatch -DBINDING=%d \"$MPI_PROGRAMS/bindings.F90\" "
		 "-o app && tracerun --mpi-queries -o trace%d $MPIRUN -np 2 ./app",
		 binding, binding);

	g_autofree char *trace = g_strdup_printf("trace%d", binding);
	struct facts *facts = must_be_sound(trace);

	for (size_t i = 0; i < G_N_ELEMENTS(once_per_rank); i++) {
		g_autofree char *site =
			g_strdup_printf("MPI_%s from *bindings.F90:*", once_per_rank[i]);

		cr_assert_eq(facts_tally(facts->call_sites, site), 2, "%d: %s", binding, site);
	}
	assert_count(facts_tally(facts->call_sites, "MPI_Send from *bindings.F90:22"), 1);
	assert_count(facts_calls(facts, "MPI_*") - facts_calls(facts, "MPI_Wtime"), 12);
	assert_count(facts_messages(facts, 0, 1).bytes, 16);
}

MPI_TEST(mpi_programs, fortran_calls_count_once_at_their_own_line)
{
	check_binding(77);
	check_binding(90);
	check_binding(2008);
}

Test(mpi_programs_openmpi, mpi4py_sends_objects)
{
	mpi_choose("openmpi");
	if (shell_run("/usr/bin/python3 -c 'import mpi4py'").status)
		cr_skip_test("mpi4py is not installed");
	must_run("tracerun -o trace $MPIRUN -np 2 /usr/bin/python3 \"$MPI_PROGRAMS/objects.py\"");

	struct facts *facts = must_be_sound("trace");

	assert_count(facts_messages(facts, 0, 1).count, 5);
	assert_count(facts_messages(facts, 1, 0).count, 1);
}

MPI_TEST(mpi_programs, a_pmpi_tool_keeps_working)
{
	must_run("$MPICC -shared -fPIC \"$MPI_PROGRAMS/tool.c\" -o libtool.so && "
		 "$MPICC \"$MPI_PROGRAMS/ping.c\" ./libtool.so -o shared && "
		 "$MPICC \"$MPI_PROGRAMS\"/{ping,tool}.c -o static");
	assert_text(must_run("tracerun -o one $MPIRUN -np 2 ./shared").out,
		    "the tool saw 3 sends\n");
	assert_pings(must_be_sound("one"), 3);
	assert_text(must_run("tracerun -o two $MPIRUN -np 2 ./static").out,
		    "the tool saw 3 sends\n");
	assert_pings(must_be_sound("two"), 3);
}

static void build_stub(void)
{
	must_run("gcc -shared -fPIC \"$PROGRAMS/mpi/stub.c\" -o libstub.so");
}

Test(mpi_programs, a_serial_stub_runs_with_one_warning)
{
	build_stub();
	must_run("gcc -DUSER \"$PROGRAMS/mpi/stub.c\" ./libstub.so -o app");

	struct outcome outcome = must_run("tracerun --quiet -o trace ./app");

	assert_text(outcome.out, "0 1 2.5\n");
	assert_text(outcome.err,
		    "tracerun: MPI calls to ./libstub.so are not traced: it is neither "
		    "Open MPI nor of the MPICH family, and lacks the standard ABI\n");
	assert_count(must_be_sound("trace")->ranks, 0);
}

MPI_TEST(mpi_programs, plugins_keep_their_own_mpi_after_a_probe_for_none)
{
	build_stub();
	must_run("gcc \"$MPI_PROGRAMS/host.c\" -o host && "
		 "gcc -shared -fPIC -DUSER \"$MPI_PROGRAMS/stub.c\" ./libstub.so -o serial.so && "
		 "$MPICC -O2 -shared -fPIC \"$MPI_PROGRAMS/ping.c\" -o parallel.so");
	assert_text(must_run("tracerun -o trace $MPIRUN -np 2 "
			     "./host ./serial.so ./parallel.so ./serial.so")
			    .out,
		    "0 1 2.5\n0 1 2.5\n0 1 2.5\n0 1 2.5\n");

	struct facts *facts = must_be_sound("trace");

	assert_pings(facts, 3);
	assert_count(facts_calls(facts, "MPI_Finalize"), 2);
}

Test(mpi_programs, a_program_without_mpi_loads_no_module)
{
	const char *maps = must_run("tracerun -o trace cat /proc/self/maps").out;

	assert_contains(maps, "libshim.so");
	assert_lacks(maps, "/mpi-");
	assert_lacks(maps, "libmpi");
}

MPI_TEST(mpi_programs, erroneous_calls_get_their_own_errors_and_leave_no_records)
{
	struct facts *facts = mpi_trace("errors", 1);

	assert_count(facts_messages(facts, 0, 0).count, 1);
	assert_count(facts_records(facts, "MpiCollectiveEnd"), 3); /* Init, dup and Finalize. */
	assert_count(facts_calls(facts, "MPI_Send"), 5);

	const char *untraced = must_run("$MPIRUN -np 1 ./app truncate").out;

	assert_text(must_run("tracerun -o again $MPIRUN -np 1 ./app truncate").out, untraced);
}

MPI_TEST(mpi_programs, tracing_goes_on_after_an_error_handler_throws)
{
	must_run("$MPICXX \"$MPI_PROGRAMS/throwing.cpp\" -o app && "
		 "tracerun -o trace $MPIRUN -np 1 ./app");

	struct facts *facts = must_be_sound_if_unfinished("trace");

	assert_count(facts_calls(facts, "MPI_Barrier"), 1);
	assert_count(facts_records(facts, "MpiRecv"), 1);
}

MPI_TEST(mpi_programs, a_crash_leaves_the_other_rank_in_its_barrier)
{
	mpi_build("ping");
	cr_assert_neq(shell_run("tracerun -o trace $MPIRUN -np 2 ./app crash").status, 0);

	struct facts *facts = must_be_sound_if_unfinished("trace");

	assert_pings(facts, 3);
	assert_contains(facts_timeline(facts, 0), "MPI_Barrier!");
}

MPI_TEST(mpi_programs, a_program_without_mpirun_is_one_rank_and_lacks_nothing)
{
	mpi_build("crowd");
	assert_lacks(must_run("tracerun -o trace ./app").err, "cannot be traced");
	assert_count(must_be_sound("trace")->ranks, 1);
}

MPI_TEST(mpi_programs, untraced_ranks_keep_their_places)
{
	mpi_build("ping");
	must_run("$MPIRUN -np 1 ./app : -np 1 tracerun -o trace ./app");

	struct facts *facts = must_be_sound_if_unfinished("trace");

	assert_count(facts->ranks, 2);
	assert_count(facts_location(facts, 0)->events, 0);
	assert_contains(mpi_records(1), "Recv: MPI_RECV 0 MPI_COMM_WORLD 0 4\n");
}

MPI_TEST(mpi_programs, jobs_in_turn_and_side_by_side_are_worlds_apart)
{
	mpi_build("ping");
	must_run("tracerun -o trace sh -c '$MPIRUN -np 2 ./app && mkdir a b &&"
		 "{ TMPDIR=$PWD/a $MPIRUN -np 2 ./app & TMPDIR=$PWD/b $MPIRUN -np 2 ./app; wait; "
		 "}'");

	struct facts *facts = must_be_sound("trace");

	assert_count(facts->ranks, 6);
	for (long first = 0; first < 6; first += 2)
		assert_count(facts_messages(facts, first, first + 1).count, 3);
}

/* Debian's MPICH cannot spawn. */
Test(mpi_programs_openmpi, spawned_worlds_are_joined_to_their_parent)
{
	mpi_choose("openmpi");

	struct facts *facts = mpi_trace("spawn", 1);

	assert_count(facts->ranks, 4);
	assert_count(facts_messages(facts, 0, 1).bytes, 8);
	assert_count(facts_messages(facts, 0, 2).bytes, 8);
	assert_count(facts_messages(facts, 0, 3).bytes, 4);
	assert_contains(mpi_records(3), "ALLREDUCE NONE 4 4");
}

MPI_TEST(mpi_programs, pcontrol_pauses_events_but_not_communicators)
{
	mpi_build("ping");
	must_run("tracerun -o trace $MPIRUN -np 2 ./app pause");

	struct facts *facts = must_be_sound("trace");

	assert_pings(facts, 3);
	assert_count(facts_calls(facts, "MPI_Comm_dup"), 0);
	assert_contains(mpi_records(0), "BARRIER NONE 0 0");
}

MPI_TEST(mpi_programs, fruitless_polls_are_counted_and_the_fruitful_one_is_kept)
{
	mpi_build("ping");
	must_run("tracerun --throttle-after=0 --throttle-calls=100 --throttle-time=1s "
		 "-o trace $MPIRUN -np 2 ./app poll");

	struct facts *facts = must_be_sound("trace");
	uint64_t counted = facts_tally(facts->counted_calls, "MPI_Test");

	cr_assert_gt(counted, 0);
	assert_count(counted + facts_calls(facts, "MPI_Test"), 2 * 300001);
	assert_count(facts_records(facts, "MpiIrecv"), 2);
}

Test(mpi_programs_openmpi, lammps_melt_has_its_known_messages)
{
	mpi_choose("openmpi");
	need_command("lmp");
	must_run("OMP_NUM_THREADS=1 tracerun -o trace $MPIRUN -np 2 lmp -log none "
		 "-in /usr/share/lammps/examples/melt/in.melt && "
		 "otf2-print --silent -Werror trace/traces.otf2");

	struct facts *facts = must_be_sound("trace");

	assert_count(facts_calls(facts, "MPI_Irecv"), 2034);
	assert_count(facts_calls(facts, "MPI_Allreduce"), 180);
	assert_count(facts_messages(facts, 0, 1).count, 1056);
	assert_count(facts_messages(facts, 0, 1).bytes, 30074996);
	assert_count(facts_messages(facts, 1, 0).bytes, 30072412);
	cr_assert(facts_tally(facts->call_sites, "MPI_Send from *CommBrick::forward_comm*"));
}
