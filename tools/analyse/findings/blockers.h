/* Who each thread was waiting for when the trace was cut off. */
#pragma once

#include "tools/analyse/findings/finder.h"

struct blocked {
	const struct last_call *call; /* NULL unless it ended in a call that waits. */
	const char *awaits;           /* "a message from rank 1 with tag 3", or NULL. */
	const char *hint;             /* A sentence on why that may never come, or NULL. */
	bool is_mistake;              /* The hint shows what is wrong with this very call. */
	GArray *blockers;             /* The locations, as uint32_t, that it needs; or NULL. */
};

/* By location. The texts are the finder's. */
struct blocked *blockers_find(struct finder *finder);
void blockers_free(struct blocked *blocked, const struct run *run);

/* Locations that each wait for the next, and the last for the first; or NULL. */
GArray *blockers_find_cycle(const struct blocked *blocked, const struct run *run);

/* Whether the process did not end of its own accord. */
bool process_was_cut_short(const struct process *process);
