/* The requests in flight, by handle. One thread may start what another completes. The table is
 * split into shards, which are locked only under MPI_THREAD_MULTIPLE.
 *
 * MPI may give one handle to any number of requests that are complete from the start. These are
 * told apart by the variable that MPI stored the handle in. If the program passes a copy instead,
 * it is taken to mean the oldest of its own thread, or else of any. */
#pragma once

#include "wrappers/mpi/module/objects.h"

enum request_kind {
	REQUEST_OTHER, /* Its completion has no record. */
	REQUEST_SEND,
	REQUEST_RECEIVE,
	/* The completion of these needs more of the operation than its step. */
	REQUEST_EXCHANGE,
	REQUEST_COLLECTIVE,
	REQUEST_TRANSFER,
	REQUEST_ACCESS,
};

/* The payload of the record that starts or completes an operation. */
union operation {
	struct mpi_step step; /* The beginning of each of the others. */
	struct mpi_message message;
	struct mpi_collective collective;
	struct mpi_transfer transfer;
	struct mpi_sync sync;
	struct mpi_file_access access;
	struct {
		struct mpi_message receive; /* As it was posted. */
		uint32_t send_request;      /* 0 if it goes to MPI_PROC_NULL. */
	} exchange;
};

struct request {
	union operation operation;
	uint8_t kind;
	bool persistent;
	bool active;
	bool recorded; /* Whether its start is in the trace. */
};

/* Call it before threads use MPI at the same time. */
void requests_expect_threads(void);

/* Never 0. */
uint32_t requests_new_id(void);

/* MPI may hand a completed request's handle to another thread before we have dealt with it. So ask
 * for the horizon before the call that completes it: later requests lie beyond. */
uint64_t requests_horizon(void);

/* Adds the request whose handle MPI has just stored. It is dropped if memory has run out. */
void requests_add(const MPI_Request *variable, enum request_kind kind,
		  const union operation *operation, bool persistent, bool recorded);

/* How the program has named a request. */
struct request_name {
	MPI_Request handle;
	const MPI_Request *variable; /* If it is NULL, a shared handle names none. */
	uint64_t horizon;
};

enum request_fate {
	FATE_UNCHANGED,
	FATE_INACTIVE,
	FATE_COMPLETED, /* Inactive if it is persistent, and else removed. */
	FATE_REMOVED,
};

/* Copies a request as it was, and then applies `fate`. Returns false if there is none. */
bool requests_find(struct request_name name, enum request_fate fate, struct request *request);

/* Puts back a request that was removed, whose handle may have changed. */
void requests_restore(const MPI_Request *variable, const struct request *request);
