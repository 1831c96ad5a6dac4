#include "tools/match/channels.h"

#include <string.h>

enum {
	KEPT_CHANNELS = 1024
};

/* The sends, or else the receives, that await their counterparts. */
struct channel {
	struct channel_id id;
	GQueue waiting;
};

struct matcher {
	const struct channel_rules *rules;
	void *data;
	GHashTable *channels;
};

guint channel_hash(const void *key)
{
	const struct channel_id *id = key;

	return ((id->communicator * 31 + id->tag) * 65599 + id->sender) * 65599 + id->receiver;
}

static gboolean same_channel(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct channel_id)) == 0;
}

/* Hands over the channel's first end, with `other`, which may be NULL. */
static void take_first(const struct matcher *matcher, struct channel *channel, const void *other)
{
	g_autofree struct channel_end *first = g_queue_pop_head(&channel->waiting);

	matcher->rules->pair(first->is_send ? first : other, first->is_send ? other : first,
			     matcher->data);
}

static bool awaits(const struct channel *channel, const struct channel_end *end)
{
	return channel->waiting.head &&
	       ((const struct channel_end *)channel->waiting.head->data)->is_send != end->is_send;
}

static void match_end(const struct matcher *matcher, const struct channel_end *end)
{
	const struct channel_rules *rules = matcher->rules;
	struct channel *channel = g_hash_table_lookup(matcher->channels, &end->channel);

	if (!channel) {
		channel = g_new0(struct channel, 1);
		channel->id = end->channel;
		g_hash_table_add(matcher->channels, channel);
	}
	while (rules->has_lost_partner && awaits(channel, end) &&
	       rules->has_lost_partner(channel->waiting.head->data, end, matcher->data))
		take_first(matcher, channel, NULL);
	if (!awaits(channel, end)) {
		g_queue_push_tail(&channel->waiting, g_memdup(end, rules->record_bytes));
		return;
	}
	take_first(matcher, channel, end);
	/* Programs that never repeat a tag must not fill the table. */
	if (!channel->waiting.length && g_hash_table_size(matcher->channels) > KEPT_CHANNELS)
		g_hash_table_remove(matcher->channels, channel);
}

static void take_lone_ends(void *key, void *value, void *matcher)
{
	for (struct channel *channel = value; channel->waiting.length;)
		take_first(matcher, channel, NULL);
}

void channels_match(struct sorter *ends, const struct channel_rules *rules, void *data)
{
	g_autoptr(GHashTable) channels =
		g_hash_table_new_full(channel_hash, same_channel, g_free, NULL);
	struct matcher matcher = { rules, data, channels };

	for (const struct channel_end *end; (end = sorter_next(ends));)
		match_end(&matcher, end);
	g_hash_table_foreach(channels, take_lone_ends, &matcher);
}
