#include "tools/base/ranks.h"

#include "tools/base/descriptors.h"
#include "tools/base/message.h"

enum {
	/* A thread's stack, malloc arena and buffers, with room to spare. */
	ADDRESS_SPACE_PER_THREAD = 256 << 20
};

unsigned ranks_threads(const struct ranks *ranks)
{
	unsigned cores = g_get_num_processors() / (ranks ? ranks->on_this_host : 1);
	struct rlimit space = { RLIM_INFINITY };

	getrlimit(RLIMIT_AS, &space);
	return descriptors_for_threads(
		(unsigned)MIN(cores, space.rlim_cur / ADDRESS_SPACE_PER_THREAD));
}

uint64_t ranks_combine(const struct ranks *ranks, uint64_t bits)
{
	return ranks ? ranks->driver->combine_bits(bits) : bits;
}

bool ranks_all(const struct ranks *ranks, bool holds)
{
	return !ranks_combine(ranks, !holds);
}

void ranks_broadcast(const struct ranks *ranks, uint32_t from, ranks_carrier *carry, void *data)
{
	if (!ranks)
		return;

	AUTO_PACKET packet = packet_new();
	if (from == ranks->own)
		carry(packet, from, data);

	guint size = packet->bytes->len;
	ranks->driver->broadcast(from, &size, sizeof size);
	g_byte_array_set_size(packet->bytes, size);
	ranks->driver->broadcast(from, packet->bytes->data, size);
	packet->received = true;
	if (from != ranks->own)
		carry(packet, from, data);
}

void ranks_share(const struct ranks *ranks, ranks_carrier *carry, void *data)
{
	for (uint32_t from = 0; from < ranks_count(ranks); from++)
		ranks_broadcast(ranks, from, carry, data);
}

void ranks_gather(const struct ranks *ranks, ranks_carrier *carry, void *data)
{
	if (!ranks_lead(ranks)) {
		AUTO_PACKET packet = packet_new();

		carry(packet, ranks->own, data);
		ranks_send(ranks, 0, packet);
		return;
	}
	for (uint32_t from = 1; from < ranks_count(ranks); from++) {
		AUTO_PACKET packet = ranks_receive(ranks, from);

		carry(packet, from, data);
	}
}

static void carry_problem(struct packet *packet, uint32_t from, void *problem)
{
	if (packet_number(packet, *(char **)problem != NULL))
		packet_text(packet, problem);
}

void ranks_share_problem(const struct ranks *ranks, char **problem)
{
	for (uint32_t from = 0; ranks_combine(ranks, *problem ? 1 : 2) == 3; from++)
		ranks_broadcast(ranks, from, carry_problem, problem);
}

bool ranks_succeed(const struct ranks *ranks, const GError *own, GError **error)
{
	g_autofree char *problem = own ? g_strdup(own->message) : NULL;

	ranks_share_problem(ranks, &problem);
	return !problem || fail(error, "%s", problem);
}

struct packet *ranks_swap(const struct ranks *ranks, uint32_t to, const struct packet *packet,
			  uint32_t from)
{
	guint sent = packet ? packet->bytes->len : 0, size = 0;

	ranks->driver->swap(to, &sent, sizeof sent, from, &size, sizeof size);

	void *bytes = g_malloc(size);
	ranks->driver->swap(to, packet ? packet->bytes->data : NULL, sent, from, bytes, size);
	return packet_received(bytes, size);
}

void ranks_send(const struct ranks *ranks, uint32_t to, const struct packet *packet)
{
	packet_free(ranks_swap(ranks, to, packet, NO_PEER));
}

struct packet *ranks_receive(const struct ranks *ranks, uint32_t from)
{
	return ranks_swap(ranks, NO_PEER, NULL, from);
}
