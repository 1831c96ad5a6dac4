/* The least that timing the calls of messages.c can cost: it reads the clock around each. */
#include "shim/format/clock.h"

#include <mpi.h>

static volatile unsigned long long latest;

#define TIMED(call)               \
	latest = clock_counter(); \
	int result = call;        \
	latest = clock_counter(); \
	return result

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
	      MPI_Request *request)
{
	TIMED(PMPI_Irecv(buffer, count, type, source, tag, comm, request));
}

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm)
{
	TIMED(PMPI_Send(buffer, count, type, dest, tag, comm));
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
	TIMED(PMPI_Wait(request, status));
}
