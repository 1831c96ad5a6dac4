#include "wrappers/mpi/module/groups.h"

#include "wrappers/mpi/module/running.h"

#include <pthread.h>
#include <stdlib.h>

struct link {
	struct link *next;
	uint32_t id;
	MPI_Group far;
};

struct member {
	uint32_t link;
	int rank; /* MPI_UNDEFINED until it is found. */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct link *links; /* Newest first. */
static struct map ids_by_hash;

static uint32_t define_runs(const struct mpi_run *runs, uint32_t count)
{
	size_t size = count * sizeof *runs;
	uint32_t *id = handle_claim(&ids_by_hash, table_hash_bytes(runs, size), sizeof *id);

	if (!id || size >= RECORD_MAX_PAYLOAD)
		return 0;
	if (!*id) {
		struct mpi_group_definition group = { *id = object_new_id(), count };

		definition_put(DEFINE_MPI_GROUP, &group, sizeof group, runs, size);
	}
	return *id;
}

static bool extend(struct mpi_run *run, struct member member)
{
	if (run->link != member.link)
		return false;
	if (run->count == 1)
		run->stride = member.rank - (int)run->first;
	else if (member.rank != (int64_t)run->first + (int64_t)run->stride * run->count)
		return false;
	run->count++;
	return true;
}

static uint32_t define_members(const struct member *members, int size)
{
	struct mpi_run *runs = calloc(size + 1, sizeof *runs);
	uint32_t count = 0;

	if (!runs)
		return 0;
	for (int i = 0; i < size; i++)
		if (!count || !extend(&runs[count - 1], members[i]))
			runs[count++] = (struct mpi_run){ members[i].link, members[i].rank, 1, 1 };

	uint32_t id = define_runs(runs, count);

	free(runs);
	return id;
}

/* Looks for the members that are still unknown in `known`. Returns whether none is left. */
static bool find_members(MPI_Group group, struct member *members, int size, MPI_Group known,
			 uint32_t link)
{
	int *ranks = calloc(2 * (size_t)size + 1, sizeof *ranks);
	int count = 0, left = 0;

	if (!ranks)
		return false;
	for (int i = 0; i < size; i++)
		if (members[i].rank == MPI_UNDEFINED)
			ranks[count++] = i;

	int *found = ranks + size;

	if (count)
		PMPI(Group_translate_ranks)(group, count, ranks, known, found);
	for (int i = 0; i < count; i++) {
		members[ranks[i]] = (struct member){ link, found[i] };
		left += found[i] == MPI_UNDEFINED;
	}
	free(ranks);
	return !left;
}

static uint32_t define_within(MPI_Group group, MPI_Group world)
{
	int size = 0;

	PMPI(Group_size)(group, &size);
	/* Spares the commonest groups a translation, which may take quadratic time. */
	if (group == world)
		return define_runs(&(struct mpi_run){ 0, 0, 1, size }, 1);

	struct member *members = calloc(size + 1, sizeof *members);

	if (!members)
		return 0;
	for (int i = 0; i < size; i++)
		members[i].rank = MPI_UNDEFINED;

	bool complete = find_members(group, members, size, world, 0);

	for (const struct link *link = links; link && !complete; link = link->next)
		complete = find_members(group, members, size, link->far, link->id);

	uint32_t id = complete ? define_members(members, size) : 0;

	free(members);
	return id;
}

uint32_t group_define(MPI_Group group)
{
	MPI_Group world;

	if (!world_group(&world))
		return 0;
	pthread_mutex_lock(&lock);

	uint32_t id = define_within(group, world);

	pthread_mutex_unlock(&lock);
	PMPI(Group_free)(&world);
	return id;
}

uint32_t group_define_link(struct mpi_link_definition definition, MPI_Group far)
{
	struct link *link = malloc(sizeof *link);
	int size = 0;

	if (!link) {
		PMPI(Group_free)(&far);
		return 0;
	}
	PMPI(Group_size)(far, &size);
	definition.id = object_new_id();
	definition.far_size = size;
	definition.until = clock_ticks();

	pthread_mutex_lock(&lock);
	*link = (struct link){ links, definition.id, far };
	links = link;
	definition_put(DEFINE_MPI_LINK, &definition, sizeof definition, NULL, 0);

	uint32_t id = define_runs(&(struct mpi_run){ link->id, 0, 1, size }, 1);

	pthread_mutex_unlock(&lock);
	return id;
}

void groups_release(void)
{
	pthread_mutex_lock(&lock);
	while (links) {
		struct link *link = links;

		links = link->next;
		PMPI(Group_free)(&link->far);
		free(link);
	}
	pthread_mutex_unlock(&lock);
}
