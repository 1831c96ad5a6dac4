#include "tools/analyse/causes/mixes.h"

struct open_mix {
	const struct lock *lock;
	const struct place *before;
	const struct call_node *only, *home;
	uint32_t index;
	GHashTable *pieces; /* By node. NULL until there is one. */
	uint64_t exact, weight;
};

static guint hash_mix(const void *key)
{
	const struct open_mix *mix = key;

	return (g_direct_hash(mix->lock) * 31 + g_direct_hash(mix->before)) * 31 +
	       g_direct_hash(mix->only);
}

static gboolean same_mix(const void *left, const void *right)
{
	const struct open_mix *a = left, *b = right;

	return a->lock == b->lock && a->before == b->before && a->only == b->only;
}

static void free_mix(void *mix)
{
	g_clear_pointer(&((struct open_mix *)mix)->pieces, g_hash_table_unref);
	g_free(mix);
}

struct mixes *mixes_new(void)
{
	struct mixes mixes = { g_array_new(FALSE, FALSE, sizeof(struct mix)),
			       g_array_new(FALSE, FALSE, sizeof(struct portion)),
			       g_hash_table_new_full(hash_mix, same_mix, free_mix, NULL) };

	return g_memdup(&mixes, sizeof mixes);
}

void mixes_free(struct mixes *mixes)
{
	g_array_unref(mixes->all);
	g_array_unref(mixes->portions);
	g_hash_table_unref(mixes->open);
	g_free(mixes);
}

struct open_mix *mixes_open(struct mixes *mixes, struct mix wanted, const struct call_node *only)
{
	struct open_mix key = { wanted.lock, wanted.before, only, .index = mixes->all->len };
	struct open_mix *mix = g_hash_table_lookup(mixes->open, &key);

	if (!mix) {
		g_hash_table_add(mixes->open, mix = g_memdup(&key, sizeof key));
		g_array_append_val(mixes->all, wanted);
	}
	return mix;
}

void mix_add_piece(struct open_mix *mix, const struct piece *piece)
{
	mix->pieces = mix->pieces ?: g_hash_table_new_full(NULL, NULL, NULL, g_free);

	struct piece *sum = g_hash_table_lookup(mix->pieces, piece->node);
	if (!sum)
		g_hash_table_insert(mix->pieces, (void *)piece->node,
				    sum = g_memdup(&(struct piece){ piece->node }, sizeof *sum));
	sum->exact += piece->exact;
	sum->weight += piece->weight;
	sum->preempted += piece->preempted;
	mix->exact += piece->exact;
	mix->weight += piece->weight;
}

uint32_t mixes_add_time(struct mixes *mixes, struct open_mix *mix, uint64_t time,
			const struct call_node *home)
{
	mixes_at(mixes, mix->index)->total += time;
	mix->home = home;
	return mix->index;
}

static int by_mix_and_node(const void *left, const void *right)
{
	const struct portion *a = left, *b = right;

	return a->mix != b->mix ? (a->mix > b->mix) - (a->mix < b->mix)
				: (a->node->id > b->node->id) - (a->node->id < b->node->id);
}

static void close_mix(struct mixes *mixes, struct open_mix *mix)
{
	double total = (double)MAX(mixes_at(mixes, mix->index)->total, mix->exact);
	const struct piece *piece;
	GHashTableIter pieces;

	if (!mix->home || total == 0)
		return;
	if (!mix->weight)
		mix_add_piece(mix, &(struct piece){ mix->home, .weight = 1 });
	g_hash_table_iter_init(&pieces, mix->pieces);
	while (g_hash_table_iter_next(&pieces, NULL, (void **)&piece)) {
		double time = (double)piece->exact + (total - (double)mix->exact) *
							     (double)piece->weight /
							     (double)mix->weight;
		struct portion portion = { piece->node, mix->index, (float)(time / total),
					   (float)(MIN((double)piece->preempted, time) / total) };

		if (time > 0)
			g_array_append_val(mixes->portions, portion);
	}
}

/* The portions are sorted so that no result depends on the order of a hash table. */
void mixes_end_thread(struct mixes *mixes)
{
	guint first = mixes->portions->len;
	GHashTableIter open;

	g_hash_table_iter_init(&open, mixes->open);
	for (void *mix; g_hash_table_iter_next(&open, &mix, NULL);)
		close_mix(mixes, mix);
	g_hash_table_remove_all(mixes->open);
	if (mixes->portions->len > first)
		qsort((void *)mixes_portion(mixes, first), mixes->portions->len - first,
		      sizeof(struct portion), by_mix_and_node);
}

void mixes_share(struct mixes *mixes, struct share *share, const GPtrArray *locks)
{
	struct delivery *delivery = &share->delivery;
	guint earlier = mixes->all->len, portions = mixes->portions->len;
	struct portion portion;
	struct mix mix;

	for (guint i = 0;
	     delivery_next(delivery, i < earlier ? mixes_at(mixes, i) : NULL, &mix, sizeof mix);
	     i++) {
		share_member(share, locks, mix.lock);
		share_place(share, &mix.before);
		if (share_receives(share))
			g_array_append_val(mixes->all, mix);
	}
	for (guint i = 0; delivery_next(delivery, i < portions ? mixes_portion(mixes, i) : NULL,
					&portion, sizeof portion);
	     i++) {
		share_node(share, &portion.node);
		portion.mix += earlier;
		if (share_receives(share))
			g_array_append_val(mixes->portions, portion);
	}
}
