/* A PMPI tool that counts sends. */
#include "check.h"

static int sends;

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm)
{
	sends++;
	return PMPI_Send(buffer, count, type, dest, tag, comm);
}

int MPI_Finalize(void)
{
	if (sends)
		printf("the tool saw %d sends\n", sends);
	return PMPI_Finalize();
}
