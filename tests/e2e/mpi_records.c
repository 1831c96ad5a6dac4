/* The OTF2 records of each kind of MPI communication, under each MPI. */
#include "tests/support/mpi.h"

#define WORLD "MPI_COMM_WORLD"

MPI_TEST(mpi_records, requests_start_and_end_in_every_way)
{
	mpi_trace("requests", 2);
	assert_text(mpi_records(0),
		    "Startall: MPI_IRECV_REQUEST 1; MPI_ISEND 1 " WORLD " 4 12 2\n"
		    "Waitall: MPI_IRECV 1 " WORLD " 4 12 1; MPI_ISEND_COMPLETE 2\n"
		    "Startall: MPI_IRECV_REQUEST 1; MPI_ISEND 1 " WORLD " 4 12 2\n"
		    "Waitall: MPI_IRECV 1 " WORLD " 4 12 1; MPI_ISEND_COMPLETE 2\n"
		    "Irecv: MPI_IRECV_REQUEST 3\n"
		    "Wait: MPI_REQUEST_CANCELLED 3\n"
		    "Isend: MPI_ISEND 1 " WORLD " 5 4 4\n"
		    "Request_free: MPI_ISEND_COMPLETE 4\n"
		    "Irecv: MPI_IRECV_REQUEST 5\n"
		    "Request_get_status: MPI_IRECV 1 " WORLD " 6 24 5\n"
		    "Irecv: MPI_IRECV_REQUEST 6\n"
		    "Waitsome: MPI_IRECV 1 " WORLD " 7 28 6\n"
		    "Irecv: MPI_IRECV_REQUEST 7\n"
		    "Testany: MPI_IRECV 1 " WORLD " 8 32 7\n"
		    "Mrecv: MPI_RECV 1 " WORLD " 9 36\n"
		    "Imrecv: MPI_IRECV_REQUEST 8\n"
		    "Wait: MPI_IRECV 1 " WORLD " 10 40 8\n"
		    "Isend: MPI_ISEND 1 " WORLD " 11 4 9\n"
		    "Isend: MPI_ISEND 1 " WORLD " 12 4 10\n"
		    "Wait: MPI_ISEND_COMPLETE 9\n"
		    "Wait: MPI_ISEND_COMPLETE 10\n"
		    "Sendrecv_replace: MPI_SEND 1 " WORLD " 13 8; MPI_RECV 1 " WORLD " 13 8\n");
}

MPI_TEST(mpi_records, another_thread_completes_thousands_of_requests)
{
	struct facts *facts = mpi_trace("crowd", 1);

	assert_count(facts_records(facts, "MpiIrecv"), 3000);
	assert_count(facts_records(facts, "MpiIsendComplete"), 3000);
}

#define COLLECTIVE(call, operation, root, bytes)                                                  \
	call ": MPI_COLLECTIVE_BEGIN; MPI_COLLECTIVE_END " operation " " WORLD " " root " " bytes \
	     "\n"

MPI_TEST(mpi_records, collectives_count_the_bytes_to_each_recipient)
{
	static const char *const root[] = {
		COLLECTIVE("Bcast", "BCAST", "1", "120 40"),
		COLLECTIVE("Reduce", "REDUCE", "1", "40 120"),
		COLLECTIVE("Reduce", "REDUCE", "1", "0 80"),
		COLLECTIVE("Gather", "GATHER", "1", "40 120"),
		COLLECTIVE("Gatherv", "GATHERV", "1", "8 24"),
		COLLECTIVE("Scatter", "SCATTER", "1", "120 40"),
		COLLECTIVE("Scatterv", "SCATTERV", "1", "16 0"),
		"Wait: NON_BLOCKING_COLLECTIVE_COMPLETE BCAST " WORLD " 1 120 40 1\n",
		"MPI_COLLECTIVE_END ALLGATHER line NONE 80 80\n",
	};
	static const char *const last[] = {
		COLLECTIVE("Bcast", "BCAST", "1", "0 40"),
		COLLECTIVE("Reduce", "REDUCE", "1", "40 0"),
		COLLECTIVE("Gatherv", "GATHERV", "1", "12 0"),
		COLLECTIVE("Scatterv", "SCATTERV", "1", "0 12"),
		COLLECTIVE("Barrier", "BARRIER", "NONE", "0 0"),
		COLLECTIVE("Allreduce", "ALLREDUCE", "NONE", "120 120"),
		COLLECTIVE("Allreduce", "ALLREDUCE", "NONE", "80 80"),
		COLLECTIVE("Allgather", "ALLGATHER", "NONE", "120 120"),
		COLLECTIVE("Allgatherv", "ALLGATHERV", "NONE", "24 12"),
		COLLECTIVE("Alltoall", "ALLTOALL", "NONE", "120 120"),
		COLLECTIVE("Alltoallv", "ALLTOALLV", "NONE", "24 36"),
		COLLECTIVE("Alltoallw", "ALLTOALLW", "NONE", "24 36"),
		COLLECTIVE("Reduce_scatter", "REDUCE_SCATTER", "NONE", "24 36"),
		COLLECTIVE("Reduce_scatter_block", "REDUCE_SCATTER_BLOCK", "NONE", "120 120"),
		COLLECTIVE("Scan", "SCAN", "NONE", "40 120"),
		COLLECTIVE("Exscan", "EXSCAN", "NONE", "0 80"),
		"Ibcast: NON_BLOCKING_COLLECTIVE_REQUEST 1\n",
		"MPI_COLLECTIVE_END ALLGATHER line NONE 40 40\n",
		"Wait: NON_BLOCKING_COLLECTIVE_COMPLETE ALLTOALLV ring NONE 12 8 2\n",
	};

	mpi_trace("collectives", 3);
	const char *at_root = mpi_records(1), *at_last = mpi_records(2);

	for (size_t i = 0; i < G_N_ELEMENTS(root); i++)
		assert_contains(at_root, root[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(last); i++)
		assert_contains(at_last, last[i]);
}

MPI_TEST(mpi_records, a_persistent_collective_is_recorded_each_round)
{
#define ROUND                                        \
	"Start: NON_BLOCKING_COLLECTIVE_REQUEST 1\n" \
	"Wait: NON_BLOCKING_COLLECTIVE_COMPLETE ALLREDUCE " WORLD " NONE 8 8 1\n"

	mpi_trace("persistent_collective", 2);
	assert_text(mpi_records(0), ROUND ROUND);
}

#define CREATES(call, made, on)                                                                   \
	call ": MPI_COLLECTIVE_BEGIN; COMM_CREATE " made "; MPI_COLLECTIVE_END CREATE_HANDLE " on \
	     " NONE 0 0\n"
#define FREES(comm)                                           \
	"Comm_free: MPI_COLLECTIVE_BEGIN; COMM_DESTROY " comm \
	"; MPI_COLLECTIVE_END DESTROY_HANDLE " comm " NONE 0 0\n"

MPI_TEST(mpi_records, communicators_have_names_sides_and_grids)
{
	mpi_trace("communicators", 3);
	/* clang-format off */
	assert_text(mpi_records(0),
		CREATES("Comm_split", "even", WORLD)
		CREATES("Intercomm_create", "inter", "inter")
		"Bcast: MPI_COLLECTIVE_BEGIN; MPI_COLLECTIVE_END BCAST inter SELF 40 0\n"
		"Sendrecv: MPI_SEND 0 inter 8 4; MPI_RECV 0 inter 8 4\n"
		CREATES("Intercomm_merge", "merged", "inter")
		FREES("merged")
		"Comm_idup: NON_BLOCKING_COLLECTIVE_REQUEST 1\n"
		"Wait: COMM_CREATE copy; NON_BLOCKING_COLLECTIVE_COMPLETE CREATE_HANDLE " WORLD " NONE 0 0 1\n"
		"Barrier: MPI_COLLECTIVE_BEGIN; MPI_COLLECTIVE_END BARRIER copy NONE 0 0\n"
		CREATES("Comm_create_group", "pair", "pair")
		CREATES("Cart_create", "grid", "pair"));
	/* clang-format on */
	assert_contains(mpi_records(1), "BCAST inter 1 0 40\n");
	assert_contains(mpi_records(2), "BCAST inter THIS_GROUP 0 0\n");

	const char *definitions = must_run("otf2-print -G trace/traces.otf2 | tr -s ' '").out;

	assert_contains(definitions, "Common Communicator: \"" WORLD "\"");
	assert_contains(definitions, "Size: 2, Periodicity: TRUE");
	assert_contains(definitions, "Rank: 1 (\"Master thread\" <0>), Coordinates: (0, 1)");
}

MPI_TEST(mpi_records, transfers_complete_in_the_synchronising_call)
{
	mpi_trace("windows", 2);

	/* Shortens the ids that transfers share. */
	g_autoptr(GString) records = g_string_new(mpi_records(0));

	g_string_replace(records, "10995116277", "#", 0);
	g_string_replace(records, "RMA_", "", 0);
	g_string_replace(records, "OP_COMPLETE_NON_BLOCKING", "DONE", 0);
	g_string_replace(records, "OP_COMPLETE_REMOTE", "ARRIVED", 0);
	/* clang-format off */
	assert_text(records->str,
		"Win_allocate: COLLECTIVE_BEGIN; WIN_CREATE w; COLLECTIVE_END CREATE_HANDLE_AND_ALLOCATE w {PROCESS} NONE 0 0\n"
		"Win_fence: COLLECTIVE_BEGIN; COLLECTIVE_END BARRIER w {PROCESS MEMORY} NONE 0 0\n"
		"Put: PUT w 1 8 #77\n"
		"Put: PUT w 1 8 #77\n"
		"Get: GET w 1 8 #78\n"
		"Win_fence: COLLECTIVE_BEGIN; DONE w #77; DONE w #78; ARRIVED w #78; COLLECTIVE_END BARRIER w {PROCESS MEMORY} NONE 0 0\n"
		"Win_lock: REQUEST_LOCK w 1 0 EXCLUSIVE\n"
		"Accumulate: ATOMIC w 1 ACCUMULATE 4 0 #79\n"
		"Win_unlock: DONE w #79; ARRIVED w #79; RELEASE_LOCK w 1 0\n"
		COLLECTIVE("Barrier", "BARRIER", "NONE", "0 0")
		"Win_lock_all: REQUEST_LOCK w UNDEFINED 0 SHARED\n"
		"Fetch_and_op: ATOMIC w 1 FETCH_AND_ACCUMULATE 4 4 #80\n"
		"Win_flush_local: DONE w #80\n"
		"Win_flush: ARRIVED w #80\n"
		"Get_accumulate: ATOMIC w 1 FETCH_AND_ACCUMULATE 0 8 #81\n"
		"Rget: GET w 1 12 1\n"
		"Wait: DONE w 1; ARRIVED w 1\n"
		"Compare_and_swap: ATOMIC w 1 COMPARE_AND_SWAP 4 4 #81\n"
		"Win_unlock_all: DONE w #81; ARRIVED w #81; RELEASE_LOCK w UNDEFINED 0\n"
		COLLECTIVE("Barrier", "BARRIER", "NONE", "0 0")
		"Win_post: GROUP_SYNC {PROCESS} w\n"
		"Win_start: GROUP_SYNC {PROCESS} w\n"
		"Put: PUT w 1 4 #82\n"
		"Win_complete: DONE w #82; GROUP_SYNC {PROCESS MEMORY} w\n"
		"Win_wait: GROUP_SYNC {PROCESS MEMORY} w\n"
		"Win_free: COLLECTIVE_BEGIN; WIN_DESTROY w; COLLECTIVE_END DESTROY_HANDLE_AND_DEALLOCATE w {PROCESS} NONE 0 0\n");
	/* clang-format on */
}

MPI_TEST(mpi_records, mpi_io_lies_above_its_posix_calls)
{
	struct facts *facts = mpi_trace("files", 2);
	struct facts_bytes above = facts_io_by(facts, "MPI-IO", "shared.dat");

	assert_count(above.written, 240);
	assert_count(above.read, 160);
	assert_count(facts_io_by(facts, "POSIX", "shared.dat").written, 240);

	g_autoptr(GString) records = g_string_new(mpi_records(1));

	g_string_replace(records, "4294967", "#", 0);
	g_string_replace(records, "18446744073709551615", "UNDEFINED", 0);
	g_string_replace(records, "IO_OPERATION_", "", 0);
	g_string_replace(records, " shared.dat", "", 0);
	/* clang-format off */
	assert_text(records->str,
		"File_open: IO_CREATE_HANDLE READ_WRITE {CREATE} NONE\n"
		"File_write_at_all: BEGIN WRITE {COLLECTIVE} 40 #297; COMPLETE 40 #297\n"
		"File_seek: IO_SEEK 30 FROM_START 120\n"
		"File_write: BEGIN WRITE NONE 40 #298; COMPLETE 40 #298\n"
		"File_write_at_all_begin: BEGIN WRITE {NON_BLOCKING COLLECTIVE} 40 #299; ISSUED #299\n"
		"File_write_at_all_end: COMPLETE 40 #299\n"
		"File_sync: BEGIN FLUSH NONE UNDEFINED #300; COMPLETE UNDEFINED #300\n"
		"File_iread_at: BEGIN READ {NON_BLOCKING} 40 #301; ISSUED #301\n"
		"Wait: COMPLETE 40 #301\n"
		"File_read_at: BEGIN READ NONE 40 #302; COMPLETE 40 #302\n"
		"File_close: IO_DESTROY_HANDLE\n"
		COLLECTIVE("Barrier", "BARRIER", "NONE", "0 0")
		"File_delete: IO_DELETE_FILE I/O MPI I/O\n");
	/* clang-format on */
	must_run("otf2-print -L 1 trace/traces.otf2 | grep -A1 'BEGIN.*MPI.*COLLECTIVE' | "
		 "grep 'Offset.* 200)'");
	must_run("otf2-print -G trace/traces.otf2 | grep 'IO_HANDLE.*POSIX.*Parent: .*MPI'");
}

Test(mpi_records_mpich, mpi_4_works_in_a_session)
{
	mpi_choose("mpich");
	mpi_trace("mpi4", 2);
	/* clang-format off */
	assert_text(mpi_records(1),
		CREATES("Comm_create_from_group", "all", "all")
		"Sendrecv_c: MPI_SEND 0 all 1 8; MPI_RECV 0 all 1 8\n"
		"Allgatherv_c: MPI_COLLECTIVE_BEGIN; MPI_COLLECTIVE_END ALLGATHERV all NONE 16 12\n"
		"Isendrecv: MPI_ISEND 0 all 2 12 1; MPI_IRECV_REQUEST 2\n"
		"Wait: MPI_IRECV 0 all 2 12 2; MPI_ISEND_COMPLETE 1\n"
		"Start: MPI_IRECV_REQUEST 3\n"
		"Wait: MPI_IRECV 0 all 3 80 3\n"
		FREES("all"));
	/* clang-format on */
}
