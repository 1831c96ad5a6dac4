/* Collectives in all their forms, and the creation of communicators, for many rounds. */
#include "../many/many.h"

#include <mpi.h>

#if MPI_VERSION < 4
#include <mpi-ext.h>
#define CALL_PERSISTENT(name, ...) CALL(MPIX_##name##_init, __VA_ARGS__)
#else
#define CALL_PERSISTENT(name, ...) CALL(MPI_##name##_init, __VA_ARGS__)
#endif

#define WORLD MPI_COMM_WORLD
#define OUT out, 1, MPI_INT
#define IN in, 1, MPI_INT
#define OUT_EACH out, ones, places, MPI_INT
#define IN_EACH in, ones, places, MPI_INT
#define SUM out, in, 1, MPI_INT, MPI_SUM

/* Makes a collective call in its blocking form, or in the immediate one. */
#define EITHER(blocking, immediate, ...)                             \
	(is_immediate ? CALL(MPI_##immediate, __VA_ARGS__, &request) \
		      : CALL(MPI_##blocking, __VA_ARGS__))

enum {
	MOST_RANKS = 2
};

static int out[MOST_RANKS], in[MOST_RANKS], ones[] = { 1, 1 }, places[] = { 0, 1 }, rank, size;
static MPI_Request request;

static void finish(int is_immediate)
{
	if (!is_immediate) {
		RECORDS(MpiCollectiveBegin, 1);
		RECORDS(MpiCollectiveEnd, 1);
		return;
	}
	CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
	RECORDS(NonBlockingCollectiveRequest, 1);
	RECORDS(NonBlockingCollectiveComplete, 1);
}

static void among_all(int round, int is_immediate)
{
	MPI_Datatype types[] = { MPI_INT, MPI_INT };
	int bytes[] = { 0, sizeof(int) };

	switch (round % 17) {
		FORM(0, EITHER(Barrier, Ibarrier, WORLD))
		FORM(1, EITHER(Bcast, Ibcast, OUT, 0, WORLD))
		FORM(2, EITHER(Reduce, Ireduce, SUM, 0, WORLD))
		FORM(3, EITHER(Allreduce, Iallreduce, SUM, WORLD))
		FORM(4, EITHER(Scan, Iscan, SUM, WORLD))
		FORM(5, EITHER(Exscan, Iexscan, SUM, WORLD))
		FORM(6, EITHER(Reduce_scatter_block, Ireduce_scatter_block, SUM, WORLD))
		FORM(7, EITHER(Reduce_scatter, Ireduce_scatter, out, in, ones, MPI_INT, MPI_SUM,
			       WORLD))
		FORM(8, EITHER(Gather, Igather, OUT, IN, 0, WORLD))
		FORM(9, EITHER(Gatherv, Igatherv, OUT, IN_EACH, 0, WORLD))
		FORM(10, EITHER(Scatter, Iscatter, OUT, IN, 0, WORLD))
		FORM(11, EITHER(Scatterv, Iscatterv, OUT_EACH, IN, 0, WORLD))
		FORM(12, EITHER(Allgather, Iallgather, OUT, IN, WORLD))
		FORM(13, EITHER(Allgatherv, Iallgatherv, OUT, IN_EACH, WORLD))
		FORM(14, EITHER(Alltoall, Ialltoall, OUT, IN, WORLD))
		FORM(15, EITHER(Alltoallv, Ialltoallv, OUT_EACH, IN_EACH, WORLD))
		FORM(16, EITHER(Alltoallw, Ialltoallw, out, ones, bytes, types, in, ones, bytes,
				types, WORLD))
	}
	finish(is_immediate);
}

static void among_neighbours(int round, int is_immediate, MPI_Comm ring)
{
	MPI_Datatype types[] = { MPI_INT, MPI_INT };
	MPI_Aint bytes[] = { 0, sizeof(int) };

	switch (round % 5) {
		FORM(0, EITHER(Neighbor_allgather, Ineighbor_allgather, OUT, IN, ring))
		FORM(1, EITHER(Neighbor_allgatherv, Ineighbor_allgatherv, OUT, IN_EACH, ring))
		FORM(2, EITHER(Neighbor_alltoall, Ineighbor_alltoall, OUT, IN, ring))
		FORM(3, EITHER(Neighbor_alltoallv, Ineighbor_alltoallv, OUT_EACH, IN_EACH, ring))
		FORM(4, EITHER(Neighbor_alltoallw, Ineighbor_alltoallw, out, ones, bytes, types, in,
			       ones, bytes, types, ring))
	}
	finish(is_immediate);
}

static void persistent(void)
{
	CALL_PERSISTENT(Allreduce, SUM, WORLD, MPI_INFO_NULL, &request);
	for (int round = 0; round < ROUNDS; round++) {
		CALL(MPI_Start, &request);
		finish(1);
	}
	CALL(MPI_Request_free, &request);
}

static MPI_Comm create(int round, MPI_Group all)
{
	MPI_Comm made = MPI_COMM_NULL;

	switch (round % 8) {
		FORM(0, CALL(MPI_Cart_create, WORLD, 1, &size, ones, 0, &made))
		FORM(1, CALL(MPI_Comm_idup, WORLD, &made, &request))
		FORM(2, CALL(MPI_Comm_dup, WORLD, &made))
		FORM(3, CALL(MPI_Comm_split, WORLD, rank, 0, &made))
		FORM(4, CALL(MPI_Comm_split_type, WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
			     &made))
		FORM(5, CALL(MPI_Comm_create, WORLD, all, &made))
		FORM(6, CALL(MPI_Comm_create_group, WORLD, all, 0, &made))
		FORM(7, CALL(MPI_Dist_graph_create_adjacent, WORLD, 1, &rank, ones, 1, &rank, ones,
			     MPI_INFO_NULL, 0, &made))
	}
	finish(round % 8 == 1);
	RECORDS(CommCreate, 1);
	return made;
}

static void destroy(MPI_Comm comm)
{
	CALL(MPI_Comm_free, &comm);
	finish(0);
	RECORDS(CommDestroy, 1);
}

int main(void)
{
	MPI_Group all;

	MPI_Init(NULL, NULL);
	finish(0);
	MPI_Comm_rank(WORLD, &rank);
	MPI_Comm_size(WORLD, &size);
	MPI_Comm_group(WORLD, &all);
	CHECK(size <= MOST_RANKS);

	MPI_Comm ring = create(0, all);

	for (int round = 0; round < ROUNDS; round++) {
		for (int is_immediate = 0; is_immediate < 2; is_immediate++)
			among_all(round, is_immediate);
		among_neighbours(round, round % 2, ring);
		destroy(create(round, all));
	}
	persistent();
	destroy(ring);
	MPI_Finalize();
	finish(0);
	/* The world and MPI_COMM_SELF. */
	RECORDS(CommCreate, 2);
	RECORDS(CommDestroy, 2);
	return write_expectations();
}
