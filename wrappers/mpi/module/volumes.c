#include "wrappers/mpi/module/volumes.h"

static MPI_Count count_at(struct blocks blocks, int index)
{
	if (blocks.form == INT_COUNTS)
		return ((const int *)blocks.counts)[index];
	if (blocks.form == LARGE_COUNTS)
		return ((const MPI_Count *)blocks.counts)[index];
	return blocks.counts;
}

static uint64_t block(struct blocks blocks, int index)
{
	return type_bytes(count_at(blocks, index),
			  blocks.many_types ? ((const MPI_Datatype *)blocks.types)[index]
					    : (MPI_Datatype)blocks.types);
}

static uint64_t total(struct blocks blocks, int ranks)
{
	uint64_t sum = 0;

	if (blocks.form == ONE_COUNT)
		return ranks ? ranks * block(blocks, 0) : 0;
	for (int i = 0; i < ranks; i++)
		sum += blocks.many_types ? block(blocks, i) : (uint64_t)count_at(blocks, i);
	return blocks.many_types ? sum : type_bytes(sum, (MPI_Datatype)blocks.types);
}

static int partners(const struct comm *comm)
{
	return comm->remote_size ?: comm->size;
}

static bool is_in_place(const struct comm *comm, const void *buffer)
{
	return buffer == MPI_IN_PLACE && comm->size && !comm->remote_size;
}

static uint64_t total_of_others(const struct comm *comm, struct blocks blocks)
{
	return total(blocks, comm->size) - block(blocks, comm->rank);
}

struct volume volume_gather(const struct comm *comm, int root, const void *buffer,
			    struct blocks out, struct blocks in)
{
	if (!comm->size || root == MPI_PROC_NULL)
		return NO_VOLUME;
	if (root == MPI_ROOT)
		return (struct volume){ 0, total(in, comm->remote_size) };
	if (comm->remote_size || root != comm->rank)
		return (struct volume){ block(out, 0), 0 };
	if (is_in_place(comm, buffer))
		return (struct volume){ 0, total_of_others(comm, in) };
	return (struct volume){ block(out, 0), total(in, comm->size) };
}

struct volume volume_scatter(const struct comm *comm, int root, const void *buffer,
			     struct blocks out, struct blocks in)
{
	struct volume reverse = volume_gather(comm, root, buffer, in, out);

	return (struct volume){ reverse.received, reverse.sent };
}

struct volume volume_allgather(const struct comm *comm, const void *buffer, struct blocks out,
			       struct blocks in)
{
	if (is_in_place(comm, buffer))
		return (struct volume){ (comm->size - 1) * block(in, comm->rank),
					total_of_others(comm, in) };
	return volume_alltoall(comm, buffer, out, in);
}

struct volume volume_alltoall(const struct comm *comm, const void *buffer, struct blocks out,
			      struct blocks in)
{
	if (is_in_place(comm, buffer)) {
		uint64_t bytes = total_of_others(comm, in);

		return (struct volume){ bytes, bytes };
	}
	return (struct volume){ total(out, partners(comm)), total(in, partners(comm)) };
}

struct volume volume_reduce_scatter(const struct comm *comm, const void *buffer,
				    struct blocks blocks)
{
	if (!comm->size)
		return NO_VOLUME;

	uint64_t own = block(blocks, comm->rank);
	uint64_t kept = is_in_place(comm, buffer) ? own : 0;
	int senders = blocks.form == ONE_COUNT ? comm->size : partners(comm);

	return (struct volume){ total(blocks, comm->size) - kept, senders * own - kept };
}

struct volume volume_scan(const struct comm *comm, bool with_own, struct blocks blocks)
{
	if (!comm->size)
		return NO_VOLUME;
	return (struct volume){ total(blocks, comm->size - comm->rank - !with_own),
				total(blocks, comm->rank + with_own) };
}

/* Nothing moves across an edge of the grid that does not wrap. */
static struct volume volume_in_grid(MPI_Comm handle, struct blocks out, struct blocks in)
{
	struct volume volume = NO_VOLUME;
	int dimensions = 0;

	PMPI(Cartdim_get)(handle, &dimensions);
	for (int dimension = 0; dimension < dimensions; dimension++) {
		int neighbours[2] = { MPI_PROC_NULL, MPI_PROC_NULL };

		PMPI(Cart_shift)(handle, dimension, 1, &neighbours[0], &neighbours[1]);
		for (int side = 0; side < 2; side++) {
			if (neighbours[side] == MPI_PROC_NULL)
				continue;
			volume.sent += block(out, 2 * dimension + side);
			volume.received += block(in, 2 * dimension + side);
		}
	}
	return volume;
}

struct volume volume_neighbours(const struct comm *comm, MPI_Comm handle, struct blocks out,
				struct blocks in)
{
	int topology = MPI_UNDEFINED, sources = 0, destinations = 0, weighted;

	if (comm->size)
		PMPI(Topo_test)(handle, &topology);
	if (topology == MPI_CART)
		return volume_in_grid(handle, out, in);
	if (topology == MPI_GRAPH) {
		PMPI(Graph_neighbors_count)(handle, comm->rank, &sources);
		destinations = sources;
	} else if (topology == MPI_DIST_GRAPH) {
		PMPI(Dist_graph_neighbors_count)(handle, &sources, &destinations, &weighted);
	}
	return (struct volume){ total(out, destinations), total(in, sources) };
}
