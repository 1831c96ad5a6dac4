/* Finds out which definitions of different ranks mean the same communicator, window or file. */
#include "tools/convert/interfaces/mpi/state.h"

static uint32_t serial_of(const struct mpi_object *object)
{
	return object ? object->serial : 0;
}

static bool is_self(const struct mpi_object *comm)
{
	return comm->identity.origin == ORIGIN_SELF;
}

/* Returns false if the members are unknown, or if the rank is not where it says. */
static bool find_sides(const struct mpi_rank *rank, const struct mpi_comm_definition *definition,
		       struct mpi_object **local, struct mpi_object **remote)
{
	*local = mpi_object(rank, definition->group, MPI_OBJECT_GROUP);
	*remote = mpi_object(rank, definition->remote_group, MPI_OBJECT_GROUP);
	if (!*local || !mpi_group_has(*local, rank->process->rank))
		return false;
	return !definition->remote_group ||
	       (*remote && !mpi_group_has(*remote, rank->process->rank));
}

static void resolve_comm(struct mpi_state *state, struct mpi_rank *rank,
			 const struct mpi_comm_definition *definition)
{
	struct mpi_object *parent = mpi_object(rank, definition->parent, MPI_OBJECT_COMM);
	struct mpi_identity identity = { MPI_OBJECT_COMM, definition->origin, definition->tag };
	struct mpi_object *local, *remote;

	if (definition->origin == ORIGIN_SELF) {
		mpi_view_add(rank, definition->id, mpi_object_join(state, rank, identity), 1);
		return;
	}
	if (!find_sides(rank, definition, &local, &remote)) {
		process_note(rank->process, "its messages to processes of a world that was not "
					    "traced, or not identified, are left out");
		state->conversion->partial |= INTERFACE_MPI;
		return;
	}

	bool swapped = remote && remote->serial < local->serial;
	struct mpi_object *first = swapped ? remote : local, *second = swapped ? local : remote;

	identity.groups[0] = serial_of(first);
	identity.groups[1] = serial_of(second);
	if (definition->origin != ORIGIN_BRIDGED)
		identity.parent = serial_of(parent);

	struct mpi_object *comm = mpi_object_join(state, rank, identity);

	comm->groups[0] = first;
	comm->groups[1] = second;
	if (parent && parent->serial < comm->serial)
		comm->parent = parent;
	mpi_view_add(rank, definition->id, comm, (remote ?: local)->members->len);
}

static void resolve_grid(struct mpi_rank *rank, const struct record *record)
{
	const struct mpi_grid_definition *grid = record_as(record, struct mpi_grid_definition);
	struct mpi_object *comm = grid ? mpi_object(rank, grid->comm, MPI_OBJECT_COMM) : NULL;
	uint64_t places = 1;

	if (!comm || comm->dimensions || !comm->groups[0] || comm->groups[1] ||
	    grid->dimension_count > UINT8_MAX ||
	    grid->dimension_count > (record->size - sizeof *grid) / sizeof *grid->dimensions)
		return;
	for (uint32_t i = 0; i < grid->dimension_count; i++)
		places = MIN(places * grid->dimensions[i].size, UINT32_MAX);
	if (places != comm->groups[0]->members->len)
		return;
	comm->dimensions = g_array_new(FALSE, FALSE, sizeof *grid->dimensions);
	g_array_append_vals(comm->dimensions, grid->dimensions, grid->dimension_count);
}

/* Each rank may give its own name: the last one from the lowest rank is kept. */
static void resolve_name(struct mpi_rank *rank, const struct record *record)
{
	const struct mpi_name_definition *name = record->payload;
	struct mpi_object *object = mpi_object(rank, name->object, MPI_OBJECT_COMM)
					    ?: mpi_object(rank, name->object, MPI_OBJECT_WINDOW);

	if (!object || (object->named_by && object->named_by->process->rank < rank->process->rank))
		return;
	g_free(object->name);
	object->name = g_strdup(record_text(record, sizeof *name));
	object->named_by = rank;
}

/* Windows and files are made by all members of a communicator, in the same order. */
static struct mpi_object *resolve_on_comm(struct mpi_state *state, struct mpi_rank *rank,
					  enum mpi_object_type type, uint32_t id, uint32_t comm_id)
{
	const struct mpi_view *comm = mpi_view(rank, comm_id, MPI_OBJECT_COMM);
	struct mpi_identity identity = { type, .parent = comm ? comm->object->serial : 0 };

	if (comm ? comm->object->groups[1] != NULL : type == MPI_OBJECT_WINDOW)
		return NULL;
	if (!comm || is_self(comm->object))
		identity.tag = (uint32_t)rank->process->rank;

	struct mpi_object *object = mpi_object_join(state, rank, identity);

	object->parent = comm ? comm->object : NULL;
	mpi_view_add(rank, id, object, comm ? comm->peers : 0);
	return object;
}

static void resolve_file(struct mpi_state *state, struct mpi_rank *rank,
			 const struct record *record)
{
	const struct mpi_file_definition *definition = record->payload;
	struct mpi_object *file =
		resolve_on_comm(state, rank, MPI_OBJECT_FILE, definition->id, definition->comm);

	if (file && !file->name)
		file->name = g_strdup(record_text(record, sizeof *definition));
}

/* Returns false if the rank must wait. */
static bool resolve(struct mpi_state *state, struct mpi_rank *rank, const struct record *record,
		    GSequence *waiting)
{
	const struct mpi_window_definition *window =
		record_as(record, struct mpi_window_definition);

	if (record->kind == DEFINE_MPI_LINK)
		return mpi_resolve_link(state, rank, record, waiting);
	if (record->kind == DEFINE_MPI_GROUP)
		mpi_resolve_group(state, rank, record);
	else if (record->kind == DEFINE_MPI_COMM && record_as(record, struct mpi_comm_definition))
		resolve_comm(state, rank, record->payload);
	else if (record->kind == DEFINE_MPI_GRID)
		resolve_grid(rank, record);
	else if (record->kind == DEFINE_MPI_NAME && record_as(record, struct mpi_name_definition))
		resolve_name(rank, record);
	else if (record->kind == DEFINE_MPI_WINDOW && window)
		resolve_on_comm(state, rank, MPI_OBJECT_WINDOW, window->id, window->comm);
	else if (record->kind == DEFINE_MPI_FILE && record_as(record, struct mpi_file_definition))
		resolve_file(state, rank, record);
	return true;
}

static void resolve_until_blocked(struct mpi_state *state, struct mpi_rank *rank,
				  GSequence *waiting)
{
	GArray *definitions = rank->definitions;

	rank->made = rank->made ?: mpi_table_by_bytes(NULL);
	rank->views = rank->views ?: g_hash_table_new_full(NULL, NULL, NULL, g_free);
	while (rank->resolved < definitions->len)
		if (!resolve(state, rank,
			     &g_array_index(definitions, struct record, rank->resolved++), waiting))
			return;
	g_clear_pointer(&rank->definitions, g_array_unref);
	g_clear_pointer(&rank->made, g_hash_table_unref);
	if (!process_is_own(rank->process))
		g_clear_pointer(&rank->views, g_hash_table_unref);
}

void mpi_resolve_objects(struct mpi_state *state)
{
	g_autoptr(GSequence) waiting = g_sequence_new(NULL);
	GQueue ready = G_QUEUE_INIT;

	for (unsigned i = 0; i < state->ranked->len; i++) {
		const struct process *process = state->ranked->pdata[i];

		if (process->state[TRANSLATOR_mpi])
			g_queue_push_tail(&ready, process->state[TRANSLATOR_mpi]);
	}
	while (ready.length || !g_sequence_is_empty(waiting)) {
		if (ready.length)
			resolve_until_blocked(state, g_queue_pop_head(&ready), waiting);
		else
			mpi_settle_links(waiting, &ready);
	}
}
