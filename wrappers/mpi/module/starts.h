/* The start of persistent requests, which is recorded before the call like any other send. */
#pragma once

#include "wrappers/mpi/module/call.h"

enum {
	STARTS_ON_STACK = 32
};

struct start {
	struct request request;
	bool known;
};

struct starts {
	int count;
	uint32_t records; /* How many of them have one. */
	const MPI_Request *current;
	struct start *all;
	struct start few[STARTS_ON_STACK];
};

void starts_begin(struct mpi_call *call, struct starts *starts, int count,
		  const MPI_Request *requests);
void starts_end(struct mpi_call *call, struct starts *starts, int result);
