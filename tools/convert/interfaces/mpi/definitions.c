/* Gives the objects their OTF2 ids, and writes the definitions that no other translator shares. */
#include "tools/convert/interfaces/io/handles.h"
#include "tools/convert/interfaces/mpi/state.h"
#include "tools/otf2/vocabulary.h"

const char *mpi_comm_name(const struct mpi_object *comm)
{
	if (comm->identity.origin == ORIGIN_SELF)
		return "MPI_COMM_SELF";
	return comm->identity.origin == ORIGIN_WORLD ? "MPI_COMM_WORLD" : comm->name;
}

static OTF2_CommRef register_comm(struct registry *registry, const struct mpi_object *comm)
{
	struct comm_row row = { .other_group = comm->groups[1] ? comm->groups[1]->ref
							       : OTF2_UNDEFINED_GROUP,
				.parent = comm->parent ? comm->parent->ref : OTF2_UNDEFINED_COMM,
				.flags = OTF2_COMM_FLAG_CREATE_DESTROY_EVENTS,
				.key = comm->serial };

	row.group = comm->identity.origin == ORIGIN_SELF
			    ? registry_group(registry, OTF2_GROUP_TYPE_COMM_SELF, OTF2_PARADIGM_MPI,
					     NULL, 0, NULL)
			    : comm->groups[0]->ref;
	return registry_comm(registry, mpi_comm_name(comm), row, NULL);
}

static void register_file(struct mpi_state *state, struct mpi_object *file)
{
	struct conversion *conversion = state->conversion;

	state->scattered_attribute = registry_attribute(state->conversion->registry,
							ATTRIBUTE_SCATTERED, OTF2_TYPE_UINT8);
	state->offset_attribute =
		registry_attribute(conversion->registry, ATTRIBUTE_OFFSET, OTF2_TYPE_UINT64);
	file->file = registry_file(conversion->registry, file->name, NULL);
	file->ref = OTF2_UNDEFINED_IO_HANDLE;
	if (file->parent)
		file->ref = registry_handle(conversion->registry, "",
					    (struct handle_row){ .file = file->file,
								 .comm = file->parent->ref,
								 .parent = OTF2_UNDEFINED_IO_HANDLE,
								 .paradigm = IO_PARADIGM_MPI,
								 .key = { file->serial } },
					    NULL);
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
	/* A rank's main thread has the rank as its id, so ranks serve as locations. With this
	 * group, even those that are in no communicator have their places. */
	g_autofree uint64_t *all = g_new(uint64_t, state->ranked->len);

	for (unsigned i = 0; i < state->ranked->len; i++)
		all[i] = i;
	if (state->ranked->len)
		registry_group(registry, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, all,
			       state->ranked->len, NULL);
	for (unsigned i = 0; i < state->objects->len; i++) {
		struct mpi_object *object = state->objects->pdata[i];

		if (object->identity.type == MPI_OBJECT_GROUP)
			object->ref = registry_group(
				registry, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
				(void *)object->members->data, object->members->len, NULL);
		else if (object->identity.type == MPI_OBJECT_COMM)
			object->ref = register_comm(registry, object);
		else if (object->identity.type == MPI_OBJECT_WINDOW)
			object->ref = state->conversion->windows++;
		else if (object->identity.type == MPI_OBJECT_FILE)
			register_file(state, object);
	}
	for (unsigned i = 0; i < state->ranks->len; i++) {
		const struct mpi_rank *rank = state->ranks->pdata[i];

		if (rank->views)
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
