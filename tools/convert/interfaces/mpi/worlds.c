/* Sorts the MPI processes into worlds: one command may run several mpiruns, or spawn. */
#include "tools/convert/core/processes.h"
#include "tools/convert/interfaces/mpi/state.h"

enum {
	/* Each costs two files in the archive, and a damaged spool may claim any number. */
	MAX_UNTRACED_RANKS = 1 << 17,
	MAX_UNCONFIRMED_RANKS = 1 << 10,
};

struct world {
	struct mpi_world_definition key;
	GHashTable *ranks;    /* struct mpi_rank, by its rank in this world. */
	GHashTable *starters; /* A struct mpi_rank on each host. */
	bool size_confirmed;
};

static void free_world(void *data)
{
	struct world *world = data;

	g_hash_table_unref(world->ranks);
	g_hash_table_unref(world->starters);
	g_free(world);
}

static void read_world(struct mpi_rank *rank)
{
	for (unsigned i = 0; i < rank->definitions->len; i++) {
		const struct record *record = &g_array_index(rank->definitions, struct record, i);
		const struct mpi_world_definition *world =
			record_as(record, struct mpi_world_definition);

		if (record->kind == DEFINE_MPI_WORLD && world && world->rank < world->size) {
			rank->world = *world;
			return;
		}
	}
}

/* Whether the group of the whole world, a second record, has the same size. */
static bool confirms_size(const struct mpi_rank *rank)
{
	for (unsigned i = 0; i < rank->definitions->len; i++) {
		const struct record *record = &g_array_index(rank->definitions, struct record, i);
		const struct mpi_group_definition *group = record->payload;

		if (record->kind == DEFINE_MPI_GROUP &&
		    record->size >= sizeof *group + sizeof *group->runs &&
		    group->runs[0].count == rank->world.size)
			return true;
	}
	return false;
}

enum fit {
	FIT_NONE,
	FIT_POSSIBLE,
	FIT_CERTAIN,
};

static enum fit fit(const struct world *world, const struct mpi_rank *rank)
{
	if (world->key.job != rank->world.job || world->key.size != rank->world.size ||
	    g_hash_table_contains(world->ranks, GUINT_TO_POINTER(rank->world.rank)))
		return FIT_NONE;

	const struct mpi_rank *neighbour =
		g_hash_table_lookup(world->starters, rank->process->host);

	if (!neighbour)
		return FIT_POSSIBLE;
	return neighbour->world.starter == rank->world.starter ? FIT_CERTAIN : FIT_NONE;
}

/* The earliest world that fits best, or NULL. */
static struct world *find_world(GPtrArray *incomplete, const struct mpi_rank *rank)
{
	struct world *best = NULL;
	enum fit best_fit = FIT_NONE;

	for (unsigned i = 0; i < incomplete->len && best_fit != FIT_CERTAIN; i++) {
		enum fit found = fit(incomplete->pdata[i], rank);

		if (found > best_fit) {
			best = incomplete->pdata[i];
			best_fit = found;
		}
	}
	return best;
}

static void place_rank(GPtrArray *worlds, GPtrArray *incomplete, struct mpi_rank *rank)
{
	struct world *world = find_world(incomplete, rank);

	if (!world) {
		world = g_new(struct world, 1);
		*world = (struct world){ rank->world, g_hash_table_new(NULL, NULL),
					 g_hash_table_new(g_str_hash, g_str_equal) };
		g_ptr_array_add(worlds, world);
		g_ptr_array_add(incomplete, world);
	}
	world->size_confirmed = world->size_confirmed || confirms_size(rank);
	g_hash_table_insert(world->ranks, GUINT_TO_POINTER(rank->world.rank), rank);
	g_hash_table_insert(world->starters, (char *)rank->process->host, rank);
	if (g_hash_table_size(world->ranks) == world->key.size)
		g_ptr_array_remove(incomplete, world);
}

static void number_world(struct mpi_state *state, const struct world *world, unsigned number)
{
	uint32_t first = state->ranked->len;

	for (uint32_t i = 0; i < world->key.size; i++) {
		struct mpi_rank *rank = g_hash_table_lookup(world->ranks, GUINT_TO_POINTER(i));
		struct process *process =
			rank ? rank->process : conversion_add_untraced(state->conversion, 0);

		if (rank)
			rank->first_of_world = first;
		else
			state->conversion->partial |= INTERFACE_MPI;
		process->rank = first + i;
		if (number > 1 && !process->name)
			process->name = g_strdup_printf("MPI Rank %u (%u of world %u)", first + i,
							i, number);
		g_ptr_array_add(state->ranked, process);
	}
}

static void leave_out(void *key, void *data, void *limit)
{
	struct mpi_rank *rank = data;

	process_note(rank->process,
		     "its MPI messages are left out, because more than %d ranks were not traced",
		     GPOINTER_TO_INT(limit));
	rank->process->conversion->partial |= INTERFACE_MPI;
}

void mpi_form_worlds(struct mpi_state *state)
{
	g_autoptr(GPtrArray) worlds = g_ptr_array_new_with_free_func(free_world);
	g_autoptr(GPtrArray) incomplete = g_ptr_array_new();
	uint64_t untraced = 0;

	for (unsigned i = 0; i < state->ranks->len; i++) {
		struct mpi_rank *rank = state->ranks->pdata[i];

		read_world(rank);
		if (rank->world.size)
			place_rank(worlds, incomplete, rank);
	}
	for (unsigned i = 0; i < worlds->len; i++) {
		const struct world *world = worlds->pdata[i];
		uint64_t missing = world->key.size - g_hash_table_size(world->ranks);
		unsigned limit = world->size_confirmed ? MAX_UNTRACED_RANKS : MAX_UNCONFIRMED_RANKS;

		if (untraced + missing > limit) {
			g_hash_table_foreach(world->ranks, leave_out, GUINT_TO_POINTER(limit));
			continue;
		}
		untraced += missing;
		number_world(state, world, i + 1);
	}
}
