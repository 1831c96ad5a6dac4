#include "tools/base/packet.h"

#include <string.h>

struct packet *packet_new(void)
{
	return g_memdup(&(struct packet){ g_byte_array_new() }, sizeof(struct packet));
}

struct packet *packet_received(void *bytes, size_t size)
{
	return g_memdup(&(struct packet){ g_byte_array_new_take(bytes, size), .received = true },
			sizeof(struct packet));
}

void packet_free(struct packet *packet)
{
	if (!packet)
		return;
	g_byte_array_unref(packet->bytes);
	g_free(packet);
}

void packet_bytes(struct packet *packet, void *value, size_t size)
{
	if (!size)
		return;
	if (!packet->received) {
		g_byte_array_append(packet->bytes, value, (guint)size);
	} else if (size <= packet->bytes->len - packet->taken) {
		memcpy(value, packet->bytes->data + packet->taken, size);
		packet->taken += size;
	} else {
		memset(value, 0, size);
	}
}

uint64_t packet_number(struct packet *packet, uint64_t number)
{
	packet_value(packet, number);
	return number;
}

void packet_text(struct packet *packet, char **owned)
{
	size_t size = packet_number(packet, *owned ? strlen(*owned) + 1 : 0);

	if (packet->received) {
		g_free(*owned);
		*owned = g_malloc(size);
	}
	packet_bytes(packet, *owned, size);
}

void packet_array(struct packet *packet, GArray *array)
{
	g_array_set_size(array, (guint)packet_number(packet, array->len));
	packet_bytes(packet, array->data, (size_t)array->len * g_array_get_element_size(array));
}

void packet_sum(struct packet *packet, uint64_t *value)
{
	uint64_t sent = packet_number(packet, *value);

	if (packet->received)
		*value += sent;
}
