#include "tools/convert/interfaces/mpi/state.h"

GHashTable *mpi_table_by_bytes(GDestroyNotify free_value)
{
	return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
				     free_value);
}

struct mpi_object *mpi_object_new(struct mpi_state *state, enum mpi_object_type type)
{
	struct mpi_object *object = g_new0(struct mpi_object, 1);

	g_ptr_array_add(state->objects, object);
	object->identity.type = type;
	object->serial = state->objects->len;
	return object;
}

void mpi_object_free(void *data)
{
	struct mpi_object *object = data;

	g_free(object->name);
	g_clear_pointer(&object->members, g_array_unref);
	g_clear_pointer(&object->member_set, g_hash_table_unref);
	g_clear_pointer(&object->dimensions, g_array_unref);
	g_free(object);
}

struct mpi_object *mpi_object_join(struct mpi_state *state, struct mpi_rank *rank,
				   struct mpi_identity identity)
{
	GBytes *series = g_bytes_new(&identity, sizeof identity);

	identity.order = GPOINTER_TO_UINT(g_hash_table_lookup(rank->made, series));
	g_hash_table_insert(rank->made, series, GUINT_TO_POINTER(identity.order + 1));

	g_autoptr(GBytes) key = g_bytes_new(&identity, sizeof identity);
	struct mpi_object *object = g_hash_table_lookup(state->by_identity, key);

	if (!object) {
		object = mpi_object_new(state, identity.type);
		object->identity = identity;
		g_hash_table_insert(state->by_identity, g_bytes_ref(key), object);
	}
	return object;
}

void mpi_view_add(struct mpi_rank *rank, uint32_t id, struct mpi_object *object, uint32_t peers)
{
	struct mpi_view view = { object, peers };

	if (id)
		g_hash_table_insert(rank->views, GUINT_TO_POINTER(id),
				    g_memdup(&view, sizeof view));
}

const struct mpi_view *mpi_view(const struct mpi_rank *rank, uint32_t id, enum mpi_object_type type)
{
	const struct mpi_view *view =
		rank && rank->views ? g_hash_table_lookup(rank->views, GUINT_TO_POINTER(id)) : NULL;

	return view && view->object->identity.type == type ? view : NULL;
}

struct mpi_object *mpi_object(const struct mpi_rank *rank, uint32_t id, enum mpi_object_type type)
{
	const struct mpi_view *view = mpi_view(rank, id, type);

	return view ? view->object : NULL;
}

const struct process *mpi_peer(const struct mpi_state *state, const struct mpi_rank *rank,
			       const struct mpi_view *comm, uint32_t peer)
{
	struct mpi_object *const *groups = comm->object->groups;
	const struct mpi_object *side =
		groups[1] && mpi_group_has(groups[0], rank->process->rank) ? groups[1] : groups[0];

	if (!side)
		return peer ? NULL : rank->process; /* MPI_COMM_SELF */
	if (peer >= side->members->len)
		return NULL;
	return state->ranked->pdata[g_array_index(side->members, uint64_t, peer)];
}
