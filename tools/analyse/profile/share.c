#include "tools/analyse/profile/share.h"

enum {
	/* Opening a location costs about as much as reading this many bytes of it. */
	BYTES_PER_LOCATION = 4096
};

GArray *share_ranges(const struct trace *trace, uint32_t members)
{
	GArray *ranges = g_array_new(FALSE, FALSE, sizeof(struct process_range));
	uint64_t total = trace->file_bytes + (uint64_t)trace->locations->len * BYTES_PER_LOCATION;
	struct process_range range = { 0 };

	for (uint64_t dealt = 0; ranges->len < members; range.first = range.end) {
		bool last = ranges->len + 1 == members;

		while (range.end < trace->processes->len &&
		       (last || dealt < total / members * (ranges->len + 1))) {
			const struct process *process = trace->processes->pdata[range.end++];

			for (guint i = 0; i < process->locations->len; i++)
				dealt += ((const struct location *)process->locations->pdata[i])
						 ->file_bytes +
					 BYTES_PER_LOCATION;
		}
		g_array_append_val(ranges, range);
	}
	return ranges;
}

/* The receiver's node for the one that comes next. `known` has those for the sender's ids so far.
 */
static struct call_node *carry_path(struct packet *packet, struct run *run, const GPtrArray *known)
{
	struct calltree *tree = run->tree;
	struct call_node *sent = packet->received ? NULL : calltree_node(tree, known->len);
	uint64_t parent = packet_number(packet, sent ? sent->parent->id : 0);
	uint64_t region = packet_number(packet, sent ? sent->region->index : 0);
	g_autofree char *site = g_strdup(sent ? sent->site : NULL);

	packet_text(packet, &site);
	return sent
		       ?: calltree_child(
				  tree, known->pdata[parent], run->trace->regions->pdata[region],
				  site ? g_string_chunk_insert_const(tree->sites, site) : NULL);
}

static void carry_tree(struct packet *packet, struct run *run)
{
	g_autoptr(GPtrArray) known = g_ptr_array_new();

	for (uint64_t count = packet_number(packet, run->tree->nodes->len); known->len < count;) {
		struct call_node *node =
			known->len ? carry_path(packet, run, known) : calltree_node(run->tree, 0);

		packet_sum(packet, &node->totals.calls);
		packet_sum(packet, &node->totals.exclusive);
		packet_sum(packet, &node->totals.before);
		g_ptr_array_add(known, node);
	}
}

static void carry_spread(struct packet *packet, struct spread *spread)
{
	struct spread part = *spread;

	packet_value(packet, part);
	if (!packet->received || !part.members)
		return;
	spread->least = spread->members ? MIN(spread->least, part.least) : part.least;
	spread->members += part.members;
	spread->sum += part.sum;
	if (part.most > spread->most) {
		spread->most = part.most;
		spread->most_member = part.most_member;
	}
}

static void carry_threads(struct packet *packet, struct run *run, const struct process *process)
{
	for (guint i = 0; i < process->locations->len; i++) {
		const struct location *location = process->locations->pdata[i];

		packet_value(packet, run->threads[location->index]);
		run->threads[location->index].location = location;
	}
}

void share_carry_profile(struct packet *packet, struct profile *profile, struct process_range range)
{
	struct run *run = profile->run;
	uint64_t ranks = run->ranks;

	packet_sum(packet, &run->records);
	packet_sum(packet, &ranks);
	run->ranks = (uint32_t)ranks;
	carry_tree(packet, run);
	for (guint i = 0; i < run->trace->regions->len; i++) {
		packet_sum(packet, &profile->regions[i].calls);
		packet_sum(packet, &profile->regions[i].counted_calls);
		packet_sum(packet, &profile->regions[i].unplaced_calls);
		carry_spread(packet, &profile->regions[i].over_processes);
		carry_spread(packet, &profile->regions[i].over_threads);
	}
	for (guint i = range.first; i < range.end; i++)
		carry_threads(packet, run, run->trace->processes->pdata[i]);
}
