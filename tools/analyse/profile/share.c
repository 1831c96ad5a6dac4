#include "tools/analyse/profile/share.h"

#include "tools/otf2/read/trace.h"

enum {
	/* Opening a location costs about as much as reading this many bytes of it. */
	BYTES_PER_LOCATION = 4096
};

/* Only its parent's events say whether such a child is the MPI library's. */
bool shares_are_possible(const struct trace *trace)
{
	for (guint i = 0; i < trace->processes->len; i++) {
		const struct process *process = trace->processes->pdata[i];

		if (process->rank == NO_RANK && process->parent && process->parent->rank != NO_RANK)
			return false;
	}
	return true;
}

static uint64_t cost_of(const struct process *process)
{
	uint64_t bytes = 0;

	for (guint i = 0; i < process->locations->len; i++)
		bytes += ((const struct location *)process->locations->pdata[i])->file_bytes +
			 BYTES_PER_LOCATION;
	return bytes;
}

static void clear_share(void *data)
{
	struct share *share = data;

	g_ptr_array_unref(share->nodes);
	g_ptr_array_unref(share->places);
}

GArray *shares_new(struct run *run, uint32_t count)
{
	const struct trace *trace = run->trace;
	GArray *shares = g_array_new(FALSE, FALSE, sizeof(struct share));
	uint64_t total = trace->file_bytes + (uint64_t)trace->locations->len * BYTES_PER_LOCATION;
	struct process_range range = { 0 };

	g_array_set_clear_func(shares, clear_share);
	for (uint64_t dealt = 0; shares->len < count; range.first = range.end) {
		bool last = shares->len + 1 == count;

		while (range.end < trace->processes->len &&
		       (last || dealt < total / count * (shares->len + 1)))
			dealt += cost_of(trace->processes->pdata[range.end++]);

		struct share share = { run, range, .nodes = g_ptr_array_new(),
				       .places = g_ptr_array_new() };
		g_ptr_array_add(share.nodes, calltree_node(run->tree, 0));
		g_ptr_array_add(share.places, calltree_node(run->tree, 0)->place);
		g_array_append_val(shares, share);
	}
	return shares;
}

void share_text(struct share *share, const char **text)
{
	g_autofree char *copy = share_receives(share) ? NULL : g_strdup(*text);

	packet_text(share->delivery.packet, &copy);
	if (share_receives(share))
		*text = copy ? trace_text(share->run->trace, copy) : NULL;
}

void *share_look_up(struct share *share, const GPtrArray *list, uint64_t index_plus_one)
{
	share_value(share, index_plus_one);
	return index_plus_one ? list->pdata[index_plus_one - 1] : NULL;
}

void share_node(struct share *share, const struct call_node **node)
{
	*node = share_look_up(share, share->nodes,
			      !share_receives(share) && *node ? (*node)->id + 1 : 0);
}

void share_place(struct share *share, const struct place **place)
{
	share_member(share, share->places, *place);
}

const struct location *share_next_location(const struct share *share, const struct location *last)
{
	guint index = last ? last->process->index : share->range.first;
	guint position = last ? last->thread + 1 : 0;

	for (; index < share->range.end; index++, position = 0) {
		const struct process *process = share->run->trace->processes->pdata[index];

		if (position < process->locations->len)
			return process->locations->pdata[position];
	}
	return NULL;
}

struct share_entries share_entries(GHashTable *table)
{
	struct share_entries walk = { 0 };

	g_hash_table_iter_init(&walk.entries, table);
	return walk;
}

bool share_next_entry(struct share *share, struct share_entries *walk)
{
	void *entry[2] = { 0 };
	bool has_more =
		!share_receives(share) && g_hash_table_iter_next(&walk->entries, entry, entry + 1);

	has_more = delivery_next(&share->delivery, has_more ? entry : NULL, entry, sizeof entry);
	walk->key = entry[0];
	walk->value = entry[1];
	return has_more;
}

void share_paths(struct share *share)
{
	struct calltree *tree = share->run->tree;
	struct call_node path;

	while (delivery_item(&share->delivery, tree->nodes, share->nodes->len, &path,
			     sizeof path)) {
		uint32_t place = share_receives(share) ? 0 : path.place->index;

		share_value(share, place);
		share_node(share, &path.parent);
		share_member(share, share->run->trace->regions, path.region);
		share_text(share, &path.site);

		struct call_node *node = calltree_child(tree, path.parent, path.region, path.site);
		g_ptr_array_add(share->nodes, node);
		if (place == share->places->len)
			g_ptr_array_add(share->places, node->place);
	}
}

void share_run(struct share *share)
{
	struct run *run = share->run;
	struct packet *packet = share->delivery.packet;
	uint64_t ranks = run->ranks;

	packet_sum(packet, &run->records);
	packet_sum(packet, &ranks);
	run->ranks = (uint32_t)ranks;
	run->has_gaps |= packet_number(packet, run->has_gaps);
	for (guint i = 0; i < share->nodes->len; i++) {
		struct call_node *node = share->nodes->pdata[i];

		packet_sum(packet, &node->totals.calls);
		packet_sum(packet, &node->totals.exclusive);
		packet_sum(packet, &node->totals.before);
	}
	for (const struct location *location = NULL;
	     (location = share_next_location(share, location));) {
		share_value(share, run->threads[location->index]);
		run->threads[location->index].location = location;
	}
}
