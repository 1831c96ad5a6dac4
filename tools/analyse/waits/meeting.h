/* Who waited for whom in one meeting of a group. */
#pragma once

#include "tools/analyse/waits/dependencies.h"
#include "tools/analyse/waits/waits.h"
#include "tools/match/meetings.h"

/* One member's part. */
struct arrival {
	struct attendance head; /* Its order is the entry of the call that began its part. */
	uint64_t arrived;       /* From then on, the others need not wait for it. */
	uint64_t since, left;   /* The call that ended its part, without time spent on tasks. */
	uint64_t object;        /* A barrier's address, or 0. */
	uint32_t location, posting_node, node;
	uint32_t size; /* Of the group. */
	uint8_t kind;  /* An enum wait_kind. */
	bool is_root, sends, receives;
	bool needs_only_some; /* It may end before all have arrived. */
};

/* Sorts `arrivals`, which may lack members. */
void meeting_judge(struct waits *waits, struct dependencies *dependencies, struct arrival *arrivals,
		   guint count);
