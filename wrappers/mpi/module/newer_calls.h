/* The calls of MPI 4 that move messages or make communicators. A module that is built on an older
 * mpi.h declares them itself, since it also serves later libraries of the same ABI. */
#pragma once

#if defined(OPEN_MPI)
typedef struct ompi_instance_t *MPI_Session;
#else
typedef int MPI_Session;
#endif

/* The buffers of a collective: with one count, with counts and places, and with a type for each. */
#define GIVES const void *, int, MPI_Datatype
#define TAKES void *, int, MPI_Datatype
#define GIVES_V const void *, const int *, const int *, MPI_Datatype
#define TAKES_V void *, const int *, const int *, MPI_Datatype
#define GIVES_W(Place) const void *, const int *, const Place *, const MPI_Datatype *
#define TAKES_W(Place) void *, const int *, const Place *, const MPI_Datatype *
#define REDUCES(Count) const void *, void *, Count, MPI_Datatype, MPI_Op
#define PERSISTS MPI_Comm, MPI_Info, MPI_Request *

int MPI_Barrier_init(PERSISTS);
int MPI_Bcast_init(TAKES, int, PERSISTS);
int MPI_Gather_init(GIVES, TAKES, int, PERSISTS);
int MPI_Gatherv_init(GIVES, TAKES_V, int, PERSISTS);
int MPI_Scatter_init(GIVES, TAKES, int, PERSISTS);
int MPI_Scatterv_init(GIVES_V, TAKES, int, PERSISTS);
int MPI_Allgather_init(GIVES, TAKES, PERSISTS);
int MPI_Allgatherv_init(GIVES, TAKES_V, PERSISTS);
int MPI_Alltoall_init(GIVES, TAKES, PERSISTS);
int MPI_Alltoallv_init(GIVES_V, TAKES_V, PERSISTS);
int MPI_Alltoallw_init(GIVES_W(int), TAKES_W(int), PERSISTS);
int MPI_Reduce_init(REDUCES(int), int, PERSISTS);
int MPI_Allreduce_init(REDUCES(int), PERSISTS);
int MPI_Reduce_scatter_init(REDUCES(const int *), PERSISTS);
int MPI_Reduce_scatter_block_init(REDUCES(int), PERSISTS);
int MPI_Scan_init(REDUCES(int), PERSISTS);
int MPI_Exscan_init(REDUCES(int), PERSISTS);
int MPI_Neighbor_allgather_init(GIVES, TAKES, PERSISTS);
int MPI_Neighbor_allgatherv_init(GIVES, TAKES_V, PERSISTS);
int MPI_Neighbor_alltoall_init(GIVES, TAKES, PERSISTS);
int MPI_Neighbor_alltoallv_init(GIVES_V, TAKES_V, PERSISTS);
int MPI_Neighbor_alltoallw_init(GIVES_W(MPI_Aint), TAKES_W(MPI_Aint), PERSISTS);

int MPI_Isendrecv(GIVES, int, int, TAKES, int, int, MPI_Comm, MPI_Request *);
int MPI_Isendrecv_replace(TAKES, int, int, int, int, MPI_Comm, MPI_Request *);
int MPI_Psend_init(const void *, int, MPI_Count, MPI_Datatype, int, int, PERSISTS);
int MPI_Precv_init(void *, int, MPI_Count, MPI_Datatype, int, int, PERSISTS);
int MPI_Pready(int, MPI_Request);
int MPI_Pready_range(int, int, MPI_Request);
int MPI_Pready_list(int, const int *, MPI_Request);
int MPI_Parrived(MPI_Request, int, int *);

int MPI_Session_init(MPI_Info, MPI_Errhandler, MPI_Session *);
int MPI_Session_finalize(MPI_Session *);
int MPI_Group_from_session_pset(MPI_Session, const char *, MPI_Group *);
int PMPI_Group_from_session_pset(MPI_Session, const char *, MPI_Group *);
int MPI_Comm_create_from_group(MPI_Group, const char *, MPI_Info, MPI_Errhandler, MPI_Comm *);
int MPI_Intercomm_create_from_groups(MPI_Group, int, MPI_Group, int, const char *, MPI_Info,
				     MPI_Errhandler, MPI_Comm *);
int MPI_Comm_idup_with_info(MPI_Comm, MPI_Info, MPI_Comm *, MPI_Request *);

#undef GIVES
#undef TAKES
#undef GIVES_V
#undef TAKES_V
#undef GIVES_W
#undef TAKES_W
#undef REDUCES
#undef PERSISTS
