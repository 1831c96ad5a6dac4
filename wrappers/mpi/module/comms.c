#include "wrappers/mpi/module/comms.h"

#include "wrappers/mpi/module/groups.h"
#include "wrappers/mpi/module/running.h"

enum {
	MAX_DIMENSIONS = 255 /* OTF2's limit. */
};

const struct comm unknown_comm;
struct map comm_table;

const struct comm *comm_remember(MPI_Comm handle, struct comm comm)
{
	struct comm *entry = handle_claim(&comm_table, (uintptr_t)handle, sizeof *entry);
	uint32_t id = comm.id;

	if (!entry)
		return &unknown_comm;
	comm.id = 0;
	*entry = comm;
	__atomic_store_n(&entry->id, id, __ATOMIC_RELEASE);
	return entry;
}

struct comm comm_forget(MPI_Comm handle)
{
	struct comm *entry = handle_find(&comm_table, (uintptr_t)handle);

	if (!entry)
		return unknown_comm;

	struct comm known = *entry;

	entry->id = 0;
	return known;
}

/* `get` is PMPI_Comm_group or PMPI_Comm_remote_group. */
static uint32_t define_members(MPI_Comm handle, int (*get)(MPI_Comm, MPI_Group *))
{
	MPI_Group group;

	if (get(handle, &group) != MPI_SUCCESS)
		return 0;

	uint32_t id = group_define(group);

	PMPI(Group_free)(&group);
	return id;
}

static void define_grid(MPI_Comm handle, uint32_t id)
{
	int sizes[MAX_DIMENSIONS], periodic[MAX_DIMENSIONS], coordinates[MAX_DIMENSIONS];
	struct mpi_dimension dimensions[MAX_DIMENSIONS];
	int topology = MPI_UNDEFINED, count = 0;

	PMPI(Topo_test)(handle, &topology);
	if (topology == MPI_CART)
		PMPI(Cartdim_get)(handle, &count);
	if (count <= 0 || count > MAX_DIMENSIONS)
		return;
	PMPI(Cart_get)(handle, count, sizes, periodic, coordinates);
	for (int i = 0; i < count; i++)
		dimensions[i] = (struct mpi_dimension){ sizes[i], periodic[i] != 0 };

	struct mpi_grid_definition grid = { id, count };

	definition_put(DEFINE_MPI_GRID, &grid, sizeof grid, dimensions, count * sizeof *dimensions);
}

/* `shape` is a valid communicator with the same topology. */
static const struct comm *publish(MPI_Comm handle, MPI_Comm shape, struct comm comm,
				  struct mpi_comm_definition definition)
{
	definition.id = comm.id;
	definition.group = comm.group;
	definition.remote_group = comm.remote_group;
	if (comm.group && (comm.remote_group || !comm.remote_size))
		definition_put(DEFINE_MPI_COMM, &definition, sizeof definition, NULL, 0);
	else
		definition_note("the messages of a communicator with unknown members are left out");
	if (!comm.remote_size)
		define_grid(shape, comm.id);
	return comm_remember(handle, comm);
}

const struct comm *comm_define(MPI_Comm handle, struct mpi_comm_definition definition)
{
	if (!world_is_running() || handle == MPI_COMM_NULL)
		return &unknown_comm;

	struct comm comm = { .id = definition.id ?: object_new_id() };
	int inter = 0;

	PMPI(Comm_rank)(handle, &comm.rank);
	PMPI(Comm_size)(handle, &comm.size);
	PMPI(Comm_test_inter)(handle, &inter);
	comm.group = define_members(handle, PMPI(Comm_group));
	if (inter) {
		PMPI(Comm_remote_size)(handle, &comm.remote_size);
		comm.remote_group =
			definition.remote_group ?: define_members(handle, PMPI(Comm_remote_group));
	}
	return publish(handle, handle, comm, definition);
}

const struct comm *comm_define_copy(MPI_Comm handle, MPI_Comm original)
{
	struct comm comm = *comm_find(original);
	struct mpi_comm_definition definition = { .origin = ORIGIN_PARENT, .parent = comm.id };

	if (!comm.id)
		return &unknown_comm;
	comm.id = object_new_id();
	return publish(handle, original, comm, definition);
}

const struct comm *comm_define_link(MPI_Comm handle, struct mpi_link_definition link)
{
	struct mpi_comm_definition definition = { .origin = ORIGIN_LINK };
	MPI_Group far;

	if (!world_is_running() || handle == MPI_COMM_NULL)
		return &unknown_comm;
	link.group = define_members(handle, PMPI(Comm_group));
	if (PMPI(Comm_remote_group)(handle, &far) == MPI_SUCCESS)
		definition.remote_group = group_define_link(link, far);
	return comm_define(handle, definition);
}
