/* Gives the objects their OTF2 ids, and writes the definitions that no other translator shares. */
#include "tools/convert/interfaces/io/handles.h"
#include "tools/convert/interfaces/mpi/state.h"
#include "tools/otf2/vocabulary.h"

static void register_locations(const struct mpi_state *state)
{
	g_autofree uint64_t *locations = g_new(uint64_t, state->ranked->len);

	for (unsigned i = 0; i < state->ranked->len; i++) {
		const struct process *process = state->ranked->pdata[i];
		const struct track *main_thread = process->tracks->pdata[0];

		locations[i] = main_thread->location;
	}
	registry_group(state->conversion->registry, OTF2_GROUP_TYPE_COMM_LOCATIONS,
		       OTF2_PARADIGM_MPI, locations, state->ranked->len);
}

static OTF2_CommRef register_comm(struct registry *registry, const struct mpi_object *comm)
{
	const OTF2_CommFlag flags = OTF2_COMM_FLAG_CREATE_DESTROY_EVENTS;
	OTF2_CommRef parent = comm->parent ? comm->parent->ref : OTF2_UNDEFINED_COMM;
	const char *name = comm->name ?: "";

	if (comm->identity.origin == ORIGIN_SELF) {
		OTF2_GroupRef self = registry_group(registry, OTF2_GROUP_TYPE_COMM_SELF,
						    OTF2_PARADIGM_MPI, NULL, 0);

		return registry_comm(registry, "MPI_COMM_SELF", self, parent, flags);
	}
	if (comm->identity.origin == ORIGIN_WORLD)
		name = "MPI_COMM_WORLD";
	if (comm->groups[1])
		return registry_inter_comm(registry, name, comm->groups[0]->ref,
					   comm->groups[1]->ref, parent, flags);
	return registry_comm(registry, name, comm->groups[0]->ref, parent, flags);
}

static void register_file(struct mpi_state *state, struct mpi_object *file)
{
	struct conversion *conversion = state->conversion;

	state->offset_attribute =
		registry_attribute(conversion->registry, ATTRIBUTE_OFFSET, OTF2_TYPE_UINT64);
	file->file = io_register_file(conversion, file->name);
	file->ref = file->parent ? io_register_handle(conversion, IO_PARADIGM_MPI, file->file,
						      file->parent->ref)
				 : OTF2_UNDEFINED_IO_HANDLE;
}

static void bind_handle(void *id, void *data, void *process)
{
	const struct mpi_object *object = ((const struct mpi_view *)data)->object;

	if (object->identity.type == MPI_OBJECT_FILE && object->parent)
		io_bind_parent(process, GPOINTER_TO_UINT(id), object->ref);
}

void mpi_register_objects(void *data)
{
	struct mpi_state *state = data;
	struct registry *registry = state->conversion->registry;
	OTF2_RmaWinRef windows = 0;

	if (state->ranked->len)
		register_locations(state);
	for (unsigned i = 0; i < state->objects->len; i++) {
		struct mpi_object *object = state->objects->pdata[i];

		if (object->identity.type == MPI_OBJECT_GROUP)
			object->ref = registry_group(
				registry, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
				(void *)object->members->data, object->members->len);
		else if (object->identity.type == MPI_OBJECT_COMM)
			object->ref = register_comm(registry, object);
		else if (object->identity.type == MPI_OBJECT_WINDOW)
			object->ref = windows++;
		else if (object->identity.type == MPI_OBJECT_FILE)
			register_file(state, object);
	}
	for (unsigned i = 0; i < state->ranks->len; i++) {
		const struct mpi_rank *rank = state->ranks->pdata[i];

		g_hash_table_foreach(rank->views, bind_handle, rank->process);
	}
}

struct grid_writer {
	OTF2_GlobalDefWriter *writer;
	struct archive *archive;
	OTF2_CartDimensionRef dimensions;
	OTF2_CartTopologyRef topologies;
};

/* MPI numbers a grid's ranks with the last coordinate changing fastest. */
static void write_coordinates(const struct grid_writer *grids, const struct mpi_object *comm)
{
	const struct mpi_dimension *dimensions = (const void *)comm->dimensions->data;
	uint32_t coordinates[UINT8_MAX];

	for (uint32_t rank = 0; rank < comm->groups[0]->members->len; rank++) {
		uint32_t rest = rank;

		for (unsigned i = comm->dimensions->len; i-- > 0; rest /= dimensions[i].size)
			coordinates[i] = rest % dimensions[i].size;
		OTF2_GlobalDefWriter_WriteCartCoordinate(grids->writer, grids->topologies, rank,
							 comm->dimensions->len, coordinates);
	}
}

static void write_grid(struct grid_writer *grids, const struct mpi_object *comm)
{
	OTF2_CartDimensionRef refs[UINT8_MAX];

	for (unsigned i = 0; i < comm->dimensions->len; i++) {
		struct mpi_dimension dimension =
			g_array_index(comm->dimensions, struct mpi_dimension, i);
		g_autofree char *name = g_strdup_printf("Dimension %u", i);

		refs[i] = grids->dimensions++;
		OTF2_GlobalDefWriter_WriteCartDimension(
			grids->writer, refs[i], archive_string(grids->archive, name),
			dimension.size,
			dimension.periodic ? OTF2_CART_PERIODIC_TRUE : OTF2_CART_PERIODIC_FALSE);
	}
	OTF2_GlobalDefWriter_WriteCartTopology(grids->writer, grids->topologies,
					       archive_string(grids->archive, comm->name),
					       comm->ref, comm->dimensions->len, refs);
	write_coordinates(grids, comm);
	grids->topologies++;
}

void mpi_write_definitions(void *data, OTF2_GlobalDefWriter *writer)
{
	const struct mpi_state *state = data;
	struct archive *archive = state->conversion->archive;
	struct grid_writer grids = { writer, archive };

	for (unsigned i = 0; i < state->objects->len; i++) {
		const struct mpi_object *object = state->objects->pdata[i];

		if (object->identity.type == MPI_OBJECT_WINDOW)
			OTF2_GlobalDefWriter_WriteRmaWin(
				writer, object->ref, archive_string(archive, object->name),
				object->parent->ref, OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS);
		else if (object->dimensions)
			write_grid(&grids, object);
	}
}
