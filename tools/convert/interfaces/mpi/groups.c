/* Turns a rank's runs of members into the one group that has those ranks in that order. */
#include "tools/convert/interfaces/mpi/state.h"

bool mpi_group_has(const struct mpi_object *group, uint64_t rank)
{
	return g_hash_table_contains(group->member_set, GSIZE_TO_POINTER(rank));
}

/* Returns false if a member is unknown, out of range or there already. */
static bool expand(const struct mpi_rank *rank, struct mpi_run run, GArray *members,
		   GHashTable *set)
{
	const struct mpi_object *link = mpi_object(rank, run.link, MPI_OBJECT_LINK);
	const GArray *far = link && link->groups[1] ? link->groups[1]->members : NULL;

	if (run.link && !far)
		return false;
	for (uint32_t i = 0; i < run.count; i++) {
		int64_t index = run.first + (int64_t)run.stride * i;

		if (index < 0 || index >= (far ? far->len : rank->world.size))
			return false;

		uint64_t member = far ? g_array_index(far, uint64_t, index)
				      : rank->first_of_world + (uint64_t)index;

		if (!g_hash_table_add(set, GSIZE_TO_POINTER(member)))
			return false;
		g_array_append_val(members, member);
	}
	return true;
}

static struct mpi_object *group_of(struct mpi_state *state, const struct mpi_rank *rank,
				   const struct mpi_group_definition *definition)
{
	g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_autoptr(GHashTable) set = g_hash_table_new(NULL, NULL);

	for (uint32_t i = 0; i < definition->run_count; i++)
		if (!expand(rank, definition->runs[i], members, set))
			return NULL;

	g_autoptr(GBytes) key = g_bytes_new_static(members->data, members->len * sizeof(uint64_t));
	struct mpi_object *group = g_hash_table_lookup(state->groups, key);

	if (!group) {
		group = mpi_object_new(state, MPI_OBJECT_GROUP);
		group->members = g_steal_pointer(&members);
		group->member_set = g_steal_pointer(&set);
		g_hash_table_insert(state->groups, g_bytes_ref(key), group);
	}
	return group;
}

/* What the runs mean to any rank of this world; or NULL if they name a link, which is one rank's.
 */
static GBytes *shared_key(const struct mpi_rank *rank,
			  const struct mpi_group_definition *definition)
{
	for (uint32_t i = 0; i < definition->run_count; i++)
		if (definition->runs[i].link)
			return NULL;

	GByteArray *key = g_byte_array_new();

	g_byte_array_append(key, (const guint8 *)&rank->first_of_world,
			    sizeof rank->first_of_world);
	g_byte_array_append(key, (const guint8 *)definition->runs,
			    definition->run_count * sizeof *definition->runs);
	return g_byte_array_free_to_bytes(key);
}

void mpi_resolve_group(struct mpi_state *state, struct mpi_rank *rank, const struct record *record)
{
	const struct mpi_group_definition *definition =
		record_as(record, struct mpi_group_definition);

	if (!definition ||
	    definition->run_count > (record->size - sizeof *definition) / sizeof(struct mpi_run))
		return;

	g_autoptr(GBytes) key = shared_key(rank, definition);
	struct mpi_object *group = key ? g_hash_table_lookup(state->groups_by_runs, key) : NULL;

	if (!group)
		group = group_of(state, rank, definition);
	if (!group)
		return;
	if (key)
		g_hash_table_insert(state->groups_by_runs, g_bytes_ref(key), group);
	mpi_view_add(rank, definition->id, group, group->members->len);
}
