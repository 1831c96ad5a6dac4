/* The bytes that the program moved to and from its files, over time. */
#pragma once

#include "tools/analyse/io/files.h"

enum {
	BANDWIDTH_SLOTS = 200
};

struct bandwidth {
	uint64_t begin, slot_length;
	uint64_t bytes[BANDWIDTH_SLOTS][IO_DIRECTIONS];
};

void bandwidth_init(struct bandwidth *bandwidth, const struct run *run);

/* Spreads the bytes evenly from `since` to the transfer's end. */
void bandwidth_add(struct bandwidth *bandwidth, const struct io_operation *transfer,
		   uint64_t since);

void bandwidth_share(struct bandwidth *bandwidth, struct share *share);
