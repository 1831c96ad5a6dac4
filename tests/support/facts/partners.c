/* Matches what must agree across locations: messages, collectives and thread creation. */
#include "tests/support/facts/reading.h"

static bool has_member(const struct defined *group, long rank)
{
	for (uint32_t i = 0; i < group->count; i++)
		if ((long)group->members[i] == rank)
			return true;
	return false;
}

static long world_rank(struct reading *reading, long own_rank, uint32_t comm, uint32_t peer)
{
	const uint32_t *sides = reading_find(reading, DEFINED_COMM, comm)->sides;
	const struct defined *group = reading_find(reading, DEFINED_GROUP, sides[0]);

	if (sides[1] != OTF2_UNDEFINED_GROUP && has_member(group, own_rank))
		group = reading_find(reading, DEFINED_GROUP, sides[1]);
	if (group->type == OTF2_GROUP_TYPE_COMM_SELF)
		return own_rank;
	if (group->flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS)
		return peer;
	reading_require(reading, peer < group->count, "a peer is outside its communicator");
	return peer < group->count ? (long)group->members[peer] : -1;
}

void reading_message(struct reading *reading, long rank, bool is_receive, uint64_t time,
		     uint32_t peer, uint32_t comm, uint32_t tag, uint64_t bytes)
{
	long other = world_rank(reading, rank, comm, peer);
	long sender = is_receive ? other : rank, receiver = is_receive ? rank : other;
	g_autofree char *key = g_strdup_printf("%u %ld %ld %u", comm, sender, receiver, tag);
	struct channel *channel = table_entry(reading->facts->channels, key, sizeof(*channel));

	reading_require(reading, rank >= 0, "a process that is no rank has a message");
	channel->sender = sender;
	channel->receiver = receiver;
	for (int side = 0; side < 2 && !channel->times[side]; side++) {
		channel->times[side] = g_array_new(FALSE, FALSE, sizeof(uint64_t));
		channel->sizes[side] = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	}
	g_array_append_val(channel->times[is_receive], time);
	g_array_append_val(channel->sizes[is_receive], bytes);
}

static uint64_t *collectives_of(struct reading *reading, uint32_t comm, long rank)
{
	g_autofree char *key = g_strdup_printf("%u %ld", comm, rank);

	return table_entry(reading->collectives, key, sizeof(uint64_t));
}

void reading_collective(struct reading *reading, long rank, uint32_t comm)
{
	++*collectives_of(reading, comm, rank);
	g_hash_table_add(reading->collective_comms, GUINT_TO_POINTER(comm));
}

static int ascending(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static void match_channel(void *key, void *value, void *reading)
{
	struct channel *channel = value;
	unsigned sent = channel->times[0]->len, received = channel->times[1]->len;

	for (int side = 0; side < 2; side++) {
		g_array_sort(channel->times[side], ascending);
		g_array_sort(channel->sizes[side], ascending);
	}
	reading_require(reading, sent == received, RULE_UNPAIRED_MESSAGES);
	for (unsigned i = 0; i < MIN(sent, received); i++) {
		reading_require(reading,
				g_array_index(channel->times[0], uint64_t, i) <=
					g_array_index(channel->times[1], uint64_t, i),
				RULE_EARLY_MESSAGE);
		reading_require(reading,
				sent != received ||
					g_array_index(channel->sizes[0], uint64_t, i) ==
						g_array_index(channel->sizes[1], uint64_t, i),
				RULE_UNEQUAL_SIZES);
	}
}

static void match_collectives(void *key, void *value, void *reading)
{
	uint32_t comm = GPOINTER_TO_UINT(key);
	const uint32_t *sides = reading_find(reading, DEFINED_COMM, comm)->sides;
	uint64_t fewest = UINT64_MAX, most = 0;

	for (int side = 0; side < 2 && sides[side] != OTF2_UNDEFINED_GROUP; side++) {
		const struct defined *group = reading_find(reading, DEFINED_GROUP, sides[side]);

		for (uint32_t i = 0; i < group->count; i++) {
			uint64_t count = *collectives_of(reading, comm, (long)group->members[i]);

			fewest = MIN(fewest, count);
			most = MAX(most, count);
		}
	}
	reading_require(reading, fewest >= most, RULE_UNEQUAL_COLLECTIVES);
}

static void match_thread(void *key, void *value, void *data)
{
	struct reading *reading = data;

	reading_require(reading, g_hash_table_contains(reading->threads_created, key),
			"a thread begins without being created");
}

void reading_match_partners(struct reading *reading)
{
	g_hash_table_foreach(reading->facts->channels, match_channel, reading);
	g_hash_table_foreach(reading->collective_comms, match_collectives, reading);
	g_hash_table_foreach(reading->threads_begun, match_thread, reading);
}
