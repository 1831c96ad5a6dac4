/* Pairs sends with receives. Messages on one channel cannot overtake each other, so its Nth send
 * belongs to its Nth receive. Memory follows the ends that await their counterparts at one time. */
#pragma once

#include "tools/base/sorter.h"

struct channel_id {
	uint32_t communicator, sender, receiver, tag;
};

/* The first member of every record. */
struct channel_end {
	struct sort_key key; /* Must put a channel's sends in order of posting, and its receives. */
	struct channel_id channel;
	bool is_send;
};

struct channel_rules {
	size_t record_bytes;
	/* Gets each pair, and with NULL each end that has no counterpart. */
	void (*pair)(const void *send, const void *receive, void *data);
	/* Optional: whether the counterpart of `waiting` was lost from the trace before `next`. */
	bool (*has_lost_partner)(const void *waiting, const void *next, void *data);
};

guint channel_hash(const void *id);

void channels_match(struct sorter *ends, const struct channel_rules *rules, void *data);
