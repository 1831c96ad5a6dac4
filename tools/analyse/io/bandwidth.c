#include "tools/analyse/io/bandwidth.h"

void bandwidth_init(struct bandwidth *bandwidth, const struct run *run)
{
	bandwidth->begin = run->selection->from;
	bandwidth->slot_length =
		selection_overlap(run->selection, 0, run->trace->duration) / BANDWIDTH_SLOTS + 1;
}

void bandwidth_add(struct bandwidth *bandwidth, const struct io_operation *transfer, uint64_t since)
{
	uint64_t from = since - bandwidth->begin, to = transfer->moment.end - bandwidth->begin;
	uint64_t slot = MIN(from / bandwidth->slot_length, BANDWIDTH_SLOTS - 1),
		 left = transfer->bytes;

	for (; slot < BANDWIDTH_SLOTS - 1 && (slot + 1) * bandwidth->slot_length < to; slot++) {
		uint64_t end = (slot + 1) * bandwidth->slot_length;
		uint64_t part =
			(uint64_t)((double)left * (double)(end - from) / (double)(to - from));

		bandwidth->bytes[slot][transfer->kind] += part;
		left -= part;
		from = end;
	}
	bandwidth->bytes[slot][transfer->kind] += left;
}

void bandwidth_share(struct bandwidth *bandwidth, struct share *share)
{
	for (int slot = 0; slot < BANDWIDTH_SLOTS; slot++)
		for (int kind = 0; kind < IO_DIRECTIONS; kind++)
			packet_sum(share->delivery.packet, &bandwidth->bytes[slot][kind]);
}
