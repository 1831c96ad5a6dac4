/* Requests and transfers that end in unusual ways: under a shared handle, in another thread, with
 * an error, or unseen. */
#include "tests/support/mpi.h"

#define WORLD "MPI_COMM_WORLD"
#define UCX "--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any -x UCX_TLS=self,sm"

/* The lines of a location's records that have `part`. */
static const char *records_with(unsigned location, const char *part)
{
	g_auto(GStrv) lines = g_strsplit(mpi_records(location), "\n", 0);
	GString *kept = g_string_new(NULL);

	for (char **line = lines; *line; line++)
		if (strstr(*line, part))
			g_string_append_printf(kept, "%s\n", *line);
	return g_string_free(kept, FALSE);
}

/* The fields of all records of one kind in the trace, sorted, with a space after each. */
static const char *printed(const char *kind, const char *field)
{
	return must_run(
		       "otf2-print trace/traces.otf2 | sed -n 's/^%s .*%s: \\([0-9]*\\).*/\\1/p' | "
		       "sort -n | tr '\\n' ' '",
		       kind, field)
		.out;
}

/* ---- Shared handles */

static void check_order(const char *options)
{
	mpi_build("shared_handles");
	must_run("tracerun -o trace $MPIRUN %s -np 1 ./app", options);
	assert_count(facts_records(must_be_sound("trace"), "MpiIsendComplete"), 7);
	assert_text(records_with(0, "COMPLETE"),
		    "Wait: MPI_ISEND_COMPLETE 3\n"
		    "Wait: MPI_ISEND_COMPLETE 1\n"
		    "Request_free: MPI_ISEND_COMPLETE 2\n"
		    "Waitall: MPI_ISEND_COMPLETE 4; MPI_ISEND_COMPLETE 6\n"
		    "Waitall: MPI_ISEND_COMPLETE 7\n");
}

static void check_cost(const char *options)
{
	mpi_build("shared_handles");

	double seconds = strtod(
		must_run("tracerun -o trace $MPIRUN %s -np 1 ./app many", options).out, NULL);
	struct facts *facts = must_be_sound("trace");

	cr_assert_lt(seconds, 5, "a search through the requests takes minutes, and this %g s",
		     seconds);
	assert_count(facts_records(facts, "MpiIsendComplete"), 3 * 70000);
	assert_count(facts_records(facts, "MpiRecv"), 3 * 70000);
}

static void choose_ucx(void)
{
	mpi_choose("openmpi");
	if (shell_run("ompi_info | grep 'pml: ucx'").status)
		cr_skip_test("Open MPI was built without UCX");
}

MPI_TEST(mpi_completion, a_wait_completes_its_own_request_of_a_shared_handle)
{
	check_order("");
}

Test(mpi_completion_ucx, a_wait_completes_its_own_request_of_a_shared_handle)
{
	choose_ucx();
	check_order(UCX);
}

MPI_TEST(mpi_completion, many_outstanding_handles_cost_linear_time)
{
	check_cost("");
}

Test(mpi_completion_ucx, many_outstanding_handles_cost_linear_time)
{
	choose_ucx();
	check_cost(UCX);
}

/* ---- Receives that MPI does not describe */

static struct outcome trace_untold(const char *how)
{
	mpi_build("untold");
	return must_run("tracerun -o trace $MPIRUN -np 2 ./app %s", how);
}

MPI_TEST(mpi_completion, a_truncated_receive_has_the_size_of_its_message)
{
	trace_untold("truncated");
	must_be_sound("trace");
	assert_text(records_with(0, WORLD), "Recv: MPI_RECV 1 " WORLD " 1 8\n"
					    "Wait: MPI_IRECV 1 " WORLD " 1 12 1\n"
					    "Waitall: MPI_IRECV 1 " WORLD " 1 16 2\n");
}

MPI_TEST(mpi_completion, a_freed_receive_gets_the_message_that_it_took)
{
	trace_untold("freed");
	assert_count(facts_messages(must_be_sound("trace"), 1, 0).count, 3);
	assert_text(printed("MPI_IRECV", "Length"), "20 24 ");
	assert_text(printed("MPI_IRECV", "Request"), "1 2 ");
	assert_text(records_with(0, "CANCELLED"), "Request_free: MPI_REQUEST_CANCELLED 3\n");
}

Test(mpi_completion_mpich, an_immediate_exchange_gets_its_sender_and_size_from_the_sends)
{
	mpi_choose("mpich");
	assert_lacks(trace_untold("exchanged").err, "did not tell");
	must_be_sound("trace");
	assert_text(records_with(0, WORLD), "Wait: MPI_IRECV 1 " WORLD " 5 32 1\n"
					    "Wait: MPI_IRECV 1 " WORLD " 5 36 2\n");
}

Test(mpi_completion_mpich, what_the_sends_do_not_tell_stays_unknown)
{
	mpi_choose("mpich");
	assert_contains(trace_untold("ambiguous").err, "did not tell");

	struct facts *facts = must_be_sound_if_unfinished("trace");

	assert_count(facts_records(facts, "MpiIrecvRequest"), 3);
	assert_text(printed("MPI_IRECV", "Length"), "18446744073709551615 ");
	assert_text(facts_property(facts->properties, "OTF2::MPI_COMMUNICATION_COMPLETE"), "false");
}

/* ---- Errors */

MPI_TEST(mpi_completion, a_forgiven_error_leaves_no_records_however_long_its_handler_runs)
{
	static const char *const options[] = { "", "--ring 64M" };

	mpi_build("forgiven");

	const char *untraced = must_run("$MPIRUN -np 1 ./app").out;

	for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
		assert_text(must_run("tracerun -f -o trace %s $MPIRUN -np 1 ./app", options[i]).out,
			    untraced);
		must_be_sound("trace");
		assert_text(mpi_records(0),
			    "Startall: MPI_IRECV_REQUEST 2; MPI_ISEND 0 " WORLD " 0 4 3\n"
			    "Waitall: MPI_IRECV 0 " WORLD " 0 4 2; MPI_ISEND_COMPLETE 3\n");
	}
}

/* ---- Other threads */

MPI_TEST(mpi_completion, a_synchronisation_completes_the_transfers_of_other_threads)
{
	mpi_build("handover");
	must_run("tracerun -o trace $MPIRUN -np 1 ./app transfers");
	must_be_sound("trace");

	g_autoptr(GString) records = g_string_new(records_with(0, "OP_COMPLETE"));

	g_string_replace(records, "RMA_OP_COMPLETE_NON_BLOCKING w", "DONE", 0);
	g_string_replace(records, "RMA_OP_COMPLETE_REMOTE w", "ARRIVED", 0);
	assert_contains(records->str, "Win_flush_local: DONE 1; DONE 2; ARRIVED 2\n"
				      "Win_unlock_all: ARRIVED 1; RMA_RELEASE_LOCK");
	assert_contains(records->str, "BEGIN; DONE 3; DONE 4; ARRIVED 4; RMA_COLLECTIVE_END");
	assert_text(printed("RMA_PUT", "Matching"), "1 1 3 3 ");
	assert_text(printed("RMA_GET", "Matching"), "2 4 ");
}

MPI_TEST(mpi_completion, a_file_access_ends_when_another_thread_completes_it)
{
	mpi_build("handover");
	must_run("tracerun -o trace $MPIRUN -np 1 ./app accesses");
	assert_count(facts_io_by(must_be_sound("trace"), "MPI-IO", "data").written, 44);

	/* The first one ends on the main thread, before that goes to sleep. */
	assert_text(must_run("otf2-print -L 0 trace/traces.otf2 | "
			     "grep -oE '^IO_OPERATION_C[A-Z]* .*MPI|^(ENTER "
			     ".*usleep|IO_OPERATION_ISSUED .*MPI)' | cut -d' ' -f1")
			    .out,
		    "IO_OPERATION_ISSUED\nIO_OPERATION_COMPLETE\nENTER\n");
	assert_lacks(must_run("otf2-print trace/traces.otf2 | grep 'IO_OPERATION.*MPI'").out,
		     "CANCELLED");
}

/* A swap would leave each tag without its partner. Debian's MPICH cannot spawn. */
Test(mpi_completion_openmpi, spawns_at_the_same_time_keep_their_own_children)
{
	mpi_choose("openmpi");
	assert_count(facts_messages(mpi_trace("rival_spawns", 3), FACTS_ANY, FACTS_ANY).count, 3);
}
