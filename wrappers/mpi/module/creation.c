#include "wrappers/mpi/module/creation.h"

#include "wrappers/mpi/module/world.h"

static void end_with(struct mpi_call *call, const struct comm *made)
{
	call->operation.collective.created = made->id;
	collective_end(call, NO_VOLUME);
}

void creation_from_parent(struct mpi_call *call, MPI_Comm made)
{
	struct mpi_comm_definition definition = { .origin = ORIGIN_PARENT,
						  .parent = call->comm->id };

	end_with(call, comm_define(made, definition));
}

void creation_by_copy(struct mpi_call *call, MPI_Comm made)
{
	end_with(call, comm_define_copy(made, call->comm_handle));
}

void creation_by_members(struct mpi_call *call, enum mpi_comm_origin origin, MPI_Comm parent,
			 uint32_t tag, MPI_Comm made)
{
	struct mpi_comm_definition definition = { .origin = origin,
						  .parent = comm_find(parent)->id,
						  .tag = tag };
	const struct comm *comm = comm_define(made, definition);

	if (comm->id) {
		call->operation.collective.object = comm->id;
		call_amend(call, collective.object);
	}
	end_with(call, comm);
}

/* Only the leaders' bridge and tag count. */
void creation_by_leaders(struct mpi_call *call, MPI_Comm local, int leader, MPI_Comm bridge,
			 MPI_Comm made)
{
	bool leads = comm_adopt(local)->rank == leader;

	creation_by_members(call, ORIGIN_BRIDGED, leads ? bridge : MPI_COMM_NULL, 0, made);
}

void creation_link_begin(struct mpi_call *call, MPI_Comm comm)
{
	call->since = clock_ticks();
	collective_begin(call, OPERATION_CREATE_HANDLE, comm);
}

void creation_by_link(struct mpi_call *call, enum mpi_link_kind kind, const char *port, int root,
		      MPI_Comm made)
{
	struct mpi_link_definition link = { .kind = kind, .since = call->since };

	if (call->comm->id && call->comm->rank == root)
		link.port = kind == LINK_SPAWN ? world_spawner_name() : text_hash(port);
	end_with(call, comm_define_link(made, link));
}

struct comm destruction_begin(struct mpi_call *call, const MPI_Comm *handle)
{
	if (!handle)
		return unknown_comm;

	struct comm known = comm_forget(*handle);

	call->comm_handle = *handle;
	collective_announce(call, known.id, OPERATION_DESTROY_HANDLE, ROOT_NONE);
	return known;
}

void destruction_end(struct mpi_call *call, int result, struct comm known)
{
	if (result == MPI_SUCCESS)
		collective_end(call, NO_VOLUME);
	else if (known.id)
		comm_remember(call->comm_handle, known);
}
