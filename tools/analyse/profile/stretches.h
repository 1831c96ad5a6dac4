/* Stretches of threads' time, and what the threads did in them. The threads are read again, under a
 * clock that runs only within their stretches. Overlaps count once. */
#pragma once

#include "tools/analyse/profile/run.h"

struct stretches;

struct stretches *stretches_new(struct run *run);
void stretches_free(struct stretches *stretches);

void stretches_add(struct stretches *stretches, struct moment moment);

/* Once. Hands over, thread by thread, each node whose `pending` totals the stretches touch. */
typedef void stretch_handler(struct call_node *node, uint32_t location, void *data);
bool stretches_attribute(struct stretches *stretches, const char *progress_title,
			 stretch_handler *take, void *data, GError **error);

/* Where ranks read the run together, each reads its own threads again whenever the leader calls the
 * above. They do so until the leader calls this too. */
void stretches_help_leader(struct run *run);
