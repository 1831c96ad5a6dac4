#include "tools/base/router.h"

#include <string.h>

enum {
	BYTES_PER_SWAP = 1 << 20
};

struct outgoing {
	struct sort_key key; /* How many ranks ahead of this one its receiver is. */
	char record[];
};

struct router {
	const struct ranks *ranks;
	size_t record_bytes;
	struct sorter *own, *outgoing;
	struct outgoing *scratch;
};

struct router *router_new(const struct ranks *ranks, size_t record_bytes)
{
	size_t outgoing_bytes = sizeof(struct outgoing) + record_bytes;
	struct router router = { ranks, record_bytes, sorter_new(record_bytes),
				 sorter_new(outgoing_bytes), g_malloc0(outgoing_bytes) };

	return g_memdup(&router, sizeof router);
}

void router_free(struct router *router)
{
	sorter_free(router->own);
	sorter_free(router->outgoing);
	g_free(router->scratch);
	g_free(router);
}

void router_add(struct router *router, uint32_t to, const void *record)
{
	uint32_t own = ranks_own(router->ranks), count = ranks_count(router->ranks);

	if (to == own) {
		sorter_add(router->own, record);
		return;
	}
	router->scratch->key.major = (to + count - own) % count;
	memcpy(router->scratch->record, record, router->record_bytes);
	sorter_add(router->outgoing, router->scratch);
}

/* Sends to the rank `ahead` of this one, and receives from the one that far behind. An empty packet
 * ends each direction. Returns the first record for another rank. */
static const struct outgoing *swap_with(struct router *router, uint32_t ahead,
					const struct outgoing *next)
{
	const struct ranks *ranks = router->ranks;
	uint32_t to = (ranks->own + ahead) % ranks->count;
	uint32_t from = (ranks->own + ranks->count - ahead) % ranks->count;

	while (to != NO_PEER || from != NO_PEER) {
		AUTO_PACKET sent = packet_new();

		for (; next && next->key.major == ahead && sent->bytes->len < BYTES_PER_SWAP;
		     next = sorter_next(router->outgoing))
			packet_bytes(sent, (void *)next->record, router->record_bytes);

		AUTO_PACKET received = ranks_swap(ranks, to, sent, from);
		for (size_t at = 0; at < received->bytes->len; at += router->record_bytes)
			sorter_add(router->own, received->bytes->data + at);
		to = sent->bytes->len ? to : NO_PEER;
		from = received->bytes->len ? from : NO_PEER;
	}
	return next;
}

struct sorter *router_deliver(struct router *router)
{
	const struct outgoing *next = sorter_next(router->outgoing);

	for (uint32_t ahead = 1; ahead < ranks_count(router->ranks); ahead++)
		next = swap_with(router, ahead, next);
	return router->own;
}

bool router_check(const struct router *router, GError **error)
{
	return sorter_check(router->own, error) && sorter_check(router->outgoing, error);
}
