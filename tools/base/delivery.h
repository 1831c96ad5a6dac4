/* Carries any amount of data from one rank to the leader, in flat memory. As with a packet, both
 * sides run the same calls. */
#pragma once

#include "tools/base/ranks.h"
#include "tools/base/sorter.h"

struct delivery {
	struct packet *packet; /* For single values. It changes in the calls below. */
	GError *error;         /* Of the sender's scratch files. */

	/* Private: */
	const struct ranks *ranks;
	uint32_t from;
};

/* For the leader and the rank `from` alone. The error is the caller's to free. */
struct delivery delivery_begin(const struct ranks *ranks, uint32_t from);
void delivery_end(struct delivery *delivery);

static inline bool delivery_receives(const struct delivery *delivery)
{
	return delivery->packet->received;
}

/* The sender gives each `record` of a series and then NULL. Both sides get it in `room`, and false
 * at the end. */
bool delivery_next(struct delivery *delivery, const void *record, void *room, size_t size);

/* The same for the records of the sender's `sorter`. */
bool delivery_next_of(struct delivery *delivery, struct sorter *sorter, void *room, size_t size);

/* The same for the sender's item `index` of `list`. */
static inline bool delivery_item(struct delivery *delivery, const GPtrArray *list, guint index,
				 void *room, size_t size)
{
	return delivery_next(delivery, index < list->len ? list->pdata[index] : NULL, room, size);
}
