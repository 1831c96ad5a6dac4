/* Matches the ends of messages and the members of collectives, which may come in any order. */
#pragma once

#include "shim/format/mpi.h"
#include "tools/base/sorter.h"
#include "tools/convert/clocks/evidence.h"

struct message_end {
	struct sort_key channel; /* The same for messages that may not overtake each other. */
	int64_t time;
	int64_t posted; /* For a receive. */
	uint32_t clock;
	uint32_t stream : 31, is_receive : 1;
};

struct collective_part {
	struct sort_key instance;
	int64_t begin, end;
	uint32_t clock;
	uint16_t operation;
	bool gives; /* Every member that takes must wait until this one has begun. */
	bool takes;
};

/* Each takes a sorter of those records. */
void pair_messages(struct sorter *ends, struct evidence *evidence);
void pair_collectives(struct sorter *parts, struct evidence *evidence);
