#include "tools/analyse/gpu/launch_book.h"

void launch_book_init(struct launch_book *book)
{
	*book = (struct launch_book){ g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL,
							    g_free) };
}

void launch_book_clear(struct launch_book *book)
{
	g_hash_table_unref(book->by_id);
	for (size_t i = 0; i < G_N_ELEMENTS(book->in_order); i++)
		g_list_free_full(book->in_order[i].head, g_free);
}

void launch_book_add(struct launch_book *book, struct launch launch)
{
	struct launch *kept = g_memdup(&launch, sizeof launch);

	if (launch.id == UNKNOWN)
		g_queue_push_tail(&book->in_order[launch.place->kind == CALL_DEVICE_COPY], kept);
	else
		g_hash_table_replace(book->by_id, &kept->id, kept);
}

static const struct launch *find_taken(const struct launch_book *book, uint64_t id)
{
	for (unsigned back = 1; back <= MIN(book->taken_count, LAUNCHES_KEPT); back++)
		if (book->taken[(book->taken_count - back) % LAUNCHES_KEPT].id == id)
			return &book->taken[(book->taken_count - back) % LAUNCHES_KEPT];
	return NULL;
}

const struct launch *launch_book_take(struct launch_book *book, uint64_t id, bool is_copy)
{
	g_autofree struct launch *launch = id == UNKNOWN
						   ? g_queue_pop_head(&book->in_order[is_copy])
						   : g_hash_table_lookup(book->by_id, &id);

	if (!launch)
		return id == UNKNOWN ? NULL : find_taken(book, id);
	g_hash_table_steal(book->by_id, &id);

	struct launch *taken = &book->taken[book->taken_count++ % LAUNCHES_KEPT];
	*taken = *launch;
	return taken;
}
