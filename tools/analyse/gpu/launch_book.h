/* The launches of one process whose work has not begun. */
#pragma once

#include "tools/analyse/profile/run.h"

struct launch {
	uint64_t id, time;
	uint32_t location;
	const struct place *place;
	uint64_t own_time;              /* What the thread did since its wait, if there is one. */
	const struct place *eager_wait; /* That wait, if it was for a single launch. */
};

enum {
	LAUNCHES_KEPT = 64 /* After their work has begun: a graph's launch has more. */
};

struct launch_book {
	GHashTable *by_id;
	GQueue in_order[2]; /* Those without ids: of kernels, and of copies. */
	struct launch taken[LAUNCHES_KEPT];
	unsigned taken_count;
};

void launch_book_init(struct launch_book *book);
void launch_book_clear(struct launch_book *book);
void launch_book_add(struct launch_book *book, struct launch launch);

/* The launch of work that begins, valid until the next call; or NULL. Without an `id`, launches are
 * taken to begin in the order that they were made. */
const struct launch *launch_book_take(struct launch_book *book, uint64_t id, bool is_copy);
