/* The profile of some of a trace's processes, on its way from a helper to the leading rank. */
#pragma once

#include "tools/analyse/profile/profile.h"
#include "tools/base/packet.h"

/* The processes from `first` up to `end`. */
struct process_range {
	guint first, end;
};

/* `members` ranges, in order, with about as many events each. */
GArray *share_ranges(const struct trace *trace, uint32_t members);

/* Packs the unfinished profile of `range`, or adds a received one to `profile`. Added in the order
 * of their processes, the parts give just what reading them all would. */
void share_carry_profile(struct packet *packet, struct profile *profile,
			 struct process_range range);
