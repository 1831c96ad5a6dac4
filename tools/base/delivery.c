#include "tools/base/delivery.h"

#include <string.h>

enum {
	BYTES_PER_PACKET = 1 << 20
};

enum mark {
	MARK_END,
	MARK_RECORD,
	MARK_NEXT_PACKET
};

struct delivery delivery_begin(const struct ranks *ranks, uint32_t from)
{
	return (struct delivery){ ranks_lead(ranks) ? ranks_receive(ranks, from) : packet_new(),
				  NULL, ranks, from };
}

void delivery_end(struct delivery *delivery)
{
	if (!delivery_receives(delivery))
		ranks_send(delivery->ranks, 0, delivery->packet);
	g_clear_pointer(&delivery->packet, packet_free);
}

bool delivery_next(struct delivery *delivery, const void *record, void *room, size_t size)
{
	enum mark own = record ? MARK_RECORD : MARK_END;
	uint64_t mark = packet_number(
		delivery->packet,
		delivery->packet->bytes->len < BYTES_PER_PACKET ? own : MARK_NEXT_PACKET);

	if (mark == MARK_NEXT_PACKET) {
		delivery_end(delivery);
		delivery->packet = delivery_begin(delivery->ranks, delivery->from).packet;
		mark = packet_number(delivery->packet, own);
	}
	if (mark == MARK_END)
		return false;
	if (record && !delivery_receives(delivery))
		memmove(room, record, size);
	packet_bytes(delivery->packet, room, size);
	return true;
}

bool delivery_next_of(struct delivery *delivery, struct sorter *sorter, void *room, size_t size)
{
	if (delivery_receives(delivery))
		return delivery_next(delivery, NULL, room, size);

	const void *record = sorter_next(sorter);
	if (!record && !delivery->error)
		sorter_check(sorter, &delivery->error);
	return delivery_next(delivery, record, room, size);
}
