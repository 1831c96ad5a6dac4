/* Point-to-point messages, persistent requests, probes and erroneous calls, for many rounds. Each
 * rank's partner is the one opposite, which in a job of one rank is itself. */
#include "../many/many.h"

#include <mpi.h>

#define WORLD MPI_COMM_WORLD
#define NO_STATUS MPI_STATUS_IGNORE
#define OUT out, 2, MPI_INT, partner, 0, WORLD
#define IN in, 4, MPI_INT, partner, 0, WORLD
#define SENT(kind) (RECORDS(kind, 1), EXPECT("sent -", sizeof(int[2])))
#define STARTED (SENT(MpiIsend), RECORDS(MpiIsendComplete, 1))
#define POSTED (RECORDS(MpiIrecvRequest, 1), RECORDS(MpiIrecv, 1))

static int partner, out[4], in[4], done, which[2];
static MPI_Request requests[2];
static MPI_Datatype pair;

static void complete(int turn)
{
	while (requests[0] != MPI_REQUEST_NULL || requests[1] != MPI_REQUEST_NULL) {
		MPI_Request *open = &requests[requests[0] == MPI_REQUEST_NULL];

		switch (turn % 9) {
			FORM(0, CALL(MPI_Wait, open, NO_STATUS))
			FORM(1, CALL(MPI_Waitall, 2, requests, MPI_STATUSES_IGNORE))
			FORM(2, CALL(MPI_Waitany, 2, requests, which, NO_STATUS))
			FORM(3, CALL(MPI_Waitsome, 2, requests, &done, which, MPI_STATUSES_IGNORE))
			FORM(4, CALL(MPI_Test, open, &done, NO_STATUS))
			FORM(5, CALL(MPI_Testall, 2, requests, &done, MPI_STATUSES_IGNORE))
			FORM(6, CALL(MPI_Testany, 2, requests, which, &done, NO_STATUS))
			FORM(7, CALL(MPI_Testsome, 2, requests, &done, which, MPI_STATUSES_IGNORE))
			FORM(8, CALL(MPI_Request_get_status, *open, &done, NO_STATUS),
			     done ? CALL(MPI_Request_free, open) : 0)
		}
	}
}

static void messages(int round)
{
	MPI_Request *request = &requests[1];

	*request = MPI_REQUEST_NULL;
	CALL(MPI_Irecv, IN, &requests[0]);
	POSTED;
	/* A send in ready mode needs its receive to be there. */
	if (round % 10 >= 8)
		CALL(MPI_Barrier, WORLD);
	switch (round % 10) {
		FORM(0, CALL(MPI_Send, OUT), SENT(MpiSend))
		FORM(1, CALL(MPI_Ssend, OUT), SENT(MpiSend))
		FORM(2, CALL(MPI_Bsend, OUT), SENT(MpiSend))
		FORM(3, CALL(MPI_Send, out, 1, pair, partner, 0, WORLD), SENT(MpiSend))
		FORM(4, CALL(MPI_Isend, OUT, request), STARTED)
		FORM(5, CALL(MPI_Issend, OUT, request), STARTED)
		FORM(6, CALL(MPI_Ibsend, OUT, request), STARTED)
		FORM(7, CALL(MPI_Isend, out, 1, pair, partner, 0, WORLD, request), STARTED)
		FORM(8, CALL(MPI_Rsend, OUT), SENT(MpiSend))
		FORM(9, CALL(MPI_Irsend, OUT, request), STARTED)
	}
	complete(round);
}

static void exchanges(int round)
{
#if MPI_VERSION >= 4
	if (round % 3 == 2) {
		CALL(MPI_Isendrecv, out, 2, MPI_INT, partner, 0, IN, &requests[0]);
		CALL(MPI_Wait, &requests[0], NO_STATUS);
		STARTED;
		POSTED;
		return;
	}
#endif
	if (round % 2)
		CALL(MPI_Sendrecv, out, 2, MPI_INT, partner, 0, IN, NO_STATUS);
	else
		CALL(MPI_Sendrecv_replace, out, 1, pair, partner, 0, partner, 0, WORLD, NO_STATUS);
	SENT(MpiSend);
	RECORDS(MpiRecv, 1);
}

static void persistent(int round)
{
	static MPI_Request kept[2];

	if (round % 10 == 0) {
		CALL(MPI_Recv_init, IN, &kept[0]);
		round % 20 ? CALL(MPI_Send_init, OUT, &kept[1])
			   : CALL(MPI_Ssend_init, OUT, &kept[1]);
	}
	switch (round % 2) {
		FORM(0, CALL(MPI_Startall, 2, kept))
		FORM(1, CALL(MPI_Start, &kept[0]), CALL(MPI_Start, &kept[1]))
	}
	CALL(MPI_Waitall, 2, kept, MPI_STATUSES_IGNORE);
	STARTED;
	POSTED;
	for (int i = 0; round % 10 == 9 && i < 2; i++)
		CALL(MPI_Request_free, &kept[i]);
}

static void probes(int round)
{
	MPI_Message message;

	CALL(MPI_Isend, OUT, &requests[1]);
	STARTED;
	done = 0;
	switch (round % 4) {
		FORM(0, CALL(MPI_Probe, partner, 0, WORLD, NO_STATUS))
		FORM(1, while (!done) CALL(MPI_Iprobe, partner, 0, WORLD, &done, NO_STATUS))
		FORM(2, CALL(MPI_Mprobe, partner, 0, WORLD, &message, NO_STATUS))
		FORM(3,
		     while (!done) CALL(MPI_Improbe, partner, 0, WORLD, &done, &message, NO_STATUS))
	}
	switch (round % 4) {
		FORM(0 ... 1, CALL(MPI_Recv, IN, NO_STATUS), RECORDS(MpiRecv, 1))
		FORM(2, CALL(MPI_Mrecv, in, 4, MPI_INT, &message, NO_STATUS), RECORDS(MpiRecv, 1))
		FORM(3, CALL(MPI_Imrecv, in, 4, MPI_INT, &message, &requests[0]), POSTED)
	}
	complete(round);
}

/* It makes a traced call, inside the one that has failed. */
static void handle_error(MPI_Comm *comm, int *error, ...)
{
	CHECK(CALL(linkat, -1, "", -1, "", 0) == -1);
}

static void truncate_message(void)
{
	CALL(MPI_Isend, OUT, &requests[1]);
	CALL(MPI_Recv, in, 1, MPI_INT, partner, 0, WORLD, NO_STATUS);
	CALL(MPI_Wait, &requests[1], NO_STATUS);
	STARTED;
	RECORDS(MpiRecv, 1);
}

static void cancel_receive(void)
{
	CALL(MPI_Irecv, in, 1, MPI_INT, partner, 99, WORLD, &requests[0]);
	CALL(MPI_Cancel, &requests[0]);
	CALL(MPI_Wait, &requests[0], NO_STATUS);
	RECORDS(MpiIrecvRequest, 1);
	RECORDS(MpiRequestCancelled, 1);
}

static void errors(int round)
{
	MPI_Request none[2] = { MPI_REQUEST_NULL, MPI_REQUEST_NULL };

	switch (round % 7) {
		FORM(0, CALL(MPI_Send, out, 1, MPI_INT, partner, -7, WORLD))
		FORM(1, CALL(MPI_Isend, out, -1, MPI_INT, partner, 0, WORLD, none))
		FORM(2, CALL(MPI_Recv, in, 1, MPI_INT, 999, 0, WORLD, NO_STATUS))
		FORM(3, CALL(MPI_Bcast, out, 1, MPI_INT, 999, WORLD))
		FORM(4, CALL(MPI_Startall, 2, none))
		FORM(5, truncate_message())
		FORM(6, cancel_receive())
	}
}

int main(void)
{
	static char buffered[1 << 16];
	MPI_Errhandler handler;
	int rank, size;

	MPI_Init(NULL, NULL);
	MPI_Comm_rank(WORLD, &rank);
	MPI_Comm_size(WORLD, &size);
	partner = size - 1 - rank;
	MPI_Type_contiguous(2, MPI_INT, &pair);
	MPI_Type_commit(&pair);
	MPI_Buffer_attach(buffered, sizeof buffered);
	for (int round = 0; round < ROUNDS; round++) {
		messages(round);
		exchanges(round);
		persistent(round);
		probes(round);
	}
	MPI_Comm_create_errhandler(handle_error, &handler);
	MPI_Comm_set_errhandler(WORLD, handler);
	for (int round = 0; round < ROUNDS; round++)
		errors(round);
	/* The valid barriers, MPI_Init and MPI_Finalize. */
	RECORDS(MpiCollectiveEnd, ROUNDS / 5 + 2);
	MPI_Finalize();
	return write_expectations();
}
