/* One-sided communication for many rounds. With an argument, it asks MPI for threads. */
#include "../many/many.h"

#include <mpi.h>

#define WORLD MPI_COMM_WORLD
#define TARGET partner, 0, 1, MPI_INT
#define DONE RECORDS(RmaOpCompleteNonBlocking, 1)

static int partner, out, in, compared;
static MPI_Win window;
static MPI_Group partners;

static void transfer(int turn)
{
	switch (turn % 6) {
		FORM(0, CALL(MPI_Put, &out, 1, MPI_INT, TARGET, window), RECORDS(RmaPut, 1))
		FORM(1, CALL(MPI_Get, &in, 1, MPI_INT, TARGET, window), RECORDS(RmaGet, 1))
		FORM(2, CALL(MPI_Accumulate, &out, 1, MPI_INT, TARGET, MPI_SUM, window))
		FORM(3, CALL(MPI_Get_accumulate, &out, 1, MPI_INT, &in, 1, MPI_INT, TARGET, MPI_SUM,
			     window))
		FORM(4, CALL(MPI_Fetch_and_op, &out, &in, MPI_INT, partner, 0, MPI_SUM, window))
		FORM(5,
		     CALL(MPI_Compare_and_swap, &out, &compared, &in, MPI_INT, partner, 0, window))
	}
	RECORDS(RmaAtomic, turn % 6 >= 2);
	DONE;
}

static void transfer_with_request(int turn)
{
	MPI_Request request;

	switch (turn % 4) {
		FORM(0, CALL(MPI_Rput, &out, 1, MPI_INT, TARGET, window, &request),
		     RECORDS(RmaPut, 1))
		FORM(1, CALL(MPI_Rget, &in, 1, MPI_INT, TARGET, window, &request),
		     RECORDS(RmaGet, 1))
		FORM(2, CALL(MPI_Raccumulate, &out, 1, MPI_INT, TARGET, MPI_SUM, window, &request))
		FORM(3, CALL(MPI_Rget_accumulate, &out, 1, MPI_INT, &in, 1, MPI_INT, TARGET,
			     MPI_SUM, window, &request))
	}
	CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
	RECORDS(RmaAtomic, turn % 4 >= 2);
	DONE;
}

static void with_locks(int round)
{
	if (round % 2)
		CALL(MPI_Win_lock, MPI_LOCK_EXCLUSIVE, partner, 0, window);
	else
		CALL(MPI_Win_lock_all, 0, window);
	transfer(round / 2);
	switch (round % 5) {
		FORM(0, CALL(MPI_Win_flush, partner, window))
		FORM(1, CALL(MPI_Win_flush_local, partner, window))
		FORM(2, CALL(MPI_Win_flush_all, window))
		FORM(3, CALL(MPI_Win_flush_local_all, window))
		FORM(4, transfer_with_request(round))
	}
	if (round % 2)
		CALL(MPI_Win_unlock, partner, window);
	else
		CALL(MPI_Win_unlock_all, window);
	RECORDS(RmaRequestLock, 1);
	RECORDS(RmaReleaseLock, 1);
}

static void with_fences(int round)
{
	CALL(MPI_Win_fence, MPI_MODE_NOPRECEDE, window);
	transfer(round);
	CALL(MPI_Win_fence, MPI_MODE_NOSUCCEED, window);
	RECORDS(RmaCollectiveEnd, 2);
}

static void with_groups(int round)
{
	CALL(MPI_Win_post, partners, 0, window);
	CALL(MPI_Win_start, partners, 0, window);
	transfer(round);
	CALL(MPI_Win_complete, window);
	CALL(MPI_Win_wait, window);
	RECORDS(RmaGroupSync, 4);
}

/* Making a window takes MPI far longer than the rest, so each serves many rounds. */
static void on_windows(void (*work)(int round))
{
	int *base;

	for (int round = 0; round < ROUNDS;) {
		CALL(MPI_Win_allocate, 64, sizeof *base, MPI_INFO_NULL, WORLD, &base, &window);
		do
			work(round);
		while (++round % 200);
		CALL(MPI_Win_free, &window);
		RECORDS(RmaWinCreate, 1);
		RECORDS(RmaWinDestroy, 1);
		RECORDS(RmaCollectiveEnd, 2);
	}
}

int main(int argc, char **argv)
{
	int rank, size, provided;
	MPI_Group all;

	MPI_Init_thread(NULL, NULL, argc > 1 ? MPI_THREAD_SERIALIZED : MPI_THREAD_SINGLE,
			&provided);
	MPI_Comm_rank(WORLD, &rank);
	MPI_Comm_size(WORLD, &size);
	partner = size - 1 - rank;
	MPI_Comm_group(WORLD, &all);
	MPI_Group_incl(all, 1, &partner, &partners);
	on_windows(with_locks);
	on_windows(with_fences);
	on_windows(with_groups);
	MPI_Finalize();
	return write_expectations();
}
