/* The requests in flight, by handle. One thread may start what another completes. The table is
 * split into shards, which are locked only under MPI_THREAD_MULTIPLE. */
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

/* Adds a new request. It is dropped if memory has run out. */
void requests_add(MPI_Request handle, enum request_kind kind, const union operation *operation,
		  bool persistent, bool recorded);

/* Removes the handle's request and copies it to `request`. Returns false if there is none. */
bool requests_take(MPI_Request handle, uint64_t horizon, struct request *request);

/* Puts back a request that was taken, whose handle may have changed. */
void requests_restore(MPI_Request handle, const struct request *request);
