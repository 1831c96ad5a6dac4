/* Groups and communicators: from a rank in a communicator to a location. */
#include "tools/otf2/read/input.h"

#include <string.h>

struct group {
	OTF2_GroupType type;
	OTF2_Paradigm paradigm;
	bool ranks_are_global;
	uint32_t count;
	const struct group *all; /* The locations of its paradigm, which `members` index. */
	const struct location **locations;
	uint64_t members[];
};

struct full_communicator {
	struct communicator public;
	OTF2_GroupRef side_ids[2];
	const struct group *sides[2];
};

struct group_definitions {
	struct trace *trace;
	GPtrArray *groups;
	struct group *all_of_paradigm[UINT8_MAX + 1];
};

struct group_definitions *groups_new(struct trace *trace)
{
	struct group_definitions *groups = g_new0(struct group_definitions, 1);

	groups->trace = trace;
	groups->groups = g_ptr_array_new();
	return groups;
}

void groups_add(struct group_definitions *groups, OTF2_GroupRef id, OTF2_GroupType type,
		OTF2_Paradigm paradigm, OTF2_GroupFlag flags, uint32_t count,
		const uint64_t *members)
{
	struct input *input = groups->trace->input;
	struct group *group = input_allocate(input, sizeof(*group) + count * sizeof(*members));

	group->type = type;
	group->paradigm = paradigm;
	group->ranks_are_global = flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS;
	group->count = count;
	if (count)
		memcpy(group->members, members, count * sizeof(*members));
	if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
		groups->all_of_paradigm[paradigm] = group;
	g_ptr_array_add(groups->groups, group);
	input_define(input, IDS_GROUP, id, group);
}

void groups_add_communicator(struct group_definitions *groups, OTF2_CommRef id, const char *name,
			     OTF2_GroupRef side, OTF2_GroupRef other_side)
{
	struct trace *trace = groups->trace;
	struct full_communicator *communicator =
		input_allocate(trace->input, sizeof(*communicator));

	communicator->public.index = trace->communicators->len;
	communicator->public.name = name;
	communicator->side_ids[0] = side;
	communicator->side_ids[1] = other_side;
	g_ptr_array_add(trace->communicators, communicator);
	input_define(trace->input, IDS_COMMUNICATOR, id, communicator);
}

static void resolve_group(struct group_definitions *groups, struct group *group)
{
	struct input *input = groups->trace->input;

	group->all = groups->all_of_paradigm[group->paradigm];
	if (group->type != OTF2_GROUP_TYPE_COMM_LOCATIONS)
		return;
	group->locations = input_allocate(input, group->count * sizeof(*group->locations));
	for (uint32_t i = 0; i < group->count; i++)
		group->locations[i] =
			g_hash_table_lookup(input->locations_by_id, &group->members[i]);
}

static void resolve_communicator(struct input *input, struct full_communicator *communicator)
{
	for (int i = 0; i < 2; i++) {
		const struct group *side = input_find(input, IDS_GROUP, communicator->side_ids[i]);

		communicator->sides[i] = side;
		if (!side)
			continue;
		communicator->public.is_self = side->type == OTF2_GROUP_TYPE_COMM_SELF;
		communicator->public.is_inter = i == 1;
		communicator->public.size += communicator->public.is_self ? 1 : side->count;
	}
}

static void number_ranks(struct trace *trace, const struct group *world)
{
	for (uint32_t rank = 0; world && rank < world->count; rank++) {
		const struct location *location = world->locations[rank];

		if (!location)
			continue;

		struct process *process = trace->processes->pdata[location->process->index];
		if (process->rank != NO_RANK)
			continue;
		process->rank = (int)rank;
		g_ptr_array_add(trace->ranks, process);
	}
}

void groups_finish(struct group_definitions *groups)
{
	struct trace *trace = groups->trace;

	for (guint i = 0; i < groups->groups->len; i++)
		resolve_group(groups, groups->groups->pdata[i]);
	for (guint i = 0; i < trace->communicators->len; i++)
		resolve_communicator(trace->input, trace->communicators->pdata[i]);
	number_ranks(trace, groups->all_of_paradigm[OTF2_PARADIGM_MPI]);
	g_ptr_array_unref(groups->groups);
	g_free(groups);
}

static bool has_rank(const struct group *group, int rank)
{
	for (uint32_t i = 0; i < group->count; i++)
		if (group->members[i] == (uint64_t)rank)
			return true;
	return false;
}

static const struct location *member_at(const struct group *group, uint32_t rank, bool is_global)
{
	uint64_t position = rank;

	if (!group || !group->all)
		return NULL;
	if (group != group->all && !is_global)
		position = rank < group->count ? group->members[rank] : UINT64_MAX;
	return position < group->all->count ? group->all->locations[position] : NULL;
}

const struct location *groups_member(const struct input *input, OTF2_GroupRef id, uint32_t position)
{
	return member_at(input_find(input, IDS_GROUP, id), position, false);
}

const struct location *communicator_member(const struct communicator *communicator,
					   const struct location *from, uint32_t rank)
{
	const struct full_communicator *full = (const struct full_communicator *)communicator;
	const struct group *group = full->sides[0];

	if (communicator->is_self)
		return from->process->locations->pdata[0];
	if (group && communicator->is_inter && has_rank(group, from->process->rank))
		group = full->sides[1];
	return member_at(group, rank, group && group->ranks_are_global);
}
