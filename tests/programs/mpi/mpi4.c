/* Two ranks use what MPI 4 added, in a session and without MPI_Init. */
#include "check.h"

#if MPI_VERSION >= 4

static int out[100], in[100];

static void partitioned(MPI_Comm comm, int rank)
{
	MPI_Request request;

	if (rank == 0)
		MPI_Psend_init(out, 4, 5, MPI_INT, 1, 3, comm, MPI_INFO_NULL, &request);
	else
		MPI_Precv_init(in, 4, 5, MPI_INT, 0, 3, comm, MPI_INFO_NULL, &request);
	MPI_Start(&request);
	if (rank == 0)
		MPI_Pready_range(0, 3, request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_Request_free(&request);
}

int main(void)
{
	MPI_Session session;
	MPI_Request request;
	MPI_Group group;
	MPI_Comm comm;

	MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
	MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
	MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
	MPI_Group_free(&group);
	MPI_Comm_set_name(comm, "all");

	int rank = rank_in(comm);

	MPI_Sendrecv_c(out, 2, MPI_INT, !rank, 1, in, 100, MPI_INT, !rank, 1, comm,
		       MPI_STATUS_IGNORE);
	MPI_Allgatherv_c(out, rank + 1, MPI_INT, in, (MPI_Count[]){ 1, 2 }, (MPI_Aint[]){ 0, 1 },
			 MPI_INT, comm);
	MPI_Isendrecv(out, 3, MPI_INT, !rank, 2, in, 3, MPI_INT, !rank, 2, comm, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	partitioned(comm, rank);
	MPI_Comm_free(&comm);
	return MPI_Session_finalize(&session);
}

#endif
