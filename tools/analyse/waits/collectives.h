/* Waits where a whole group meets: MPI's collectives, fences and collective file calls, and the
 * barriers of OpenMP and of pthreads. */
#pragma once

#include "tools/analyse/profile/share.h"
#include "tools/analyse/waits/meeting.h"

struct collectives *collectives_new(struct waits *waits, struct dependencies *dependencies);
void collectives_free(struct collectives *collectives);

/* Needs no ENTER. */
void collectives_add(struct collectives *collectives, const struct event *event);

/* Adds the waits and their dependencies. */
bool collectives_finish(struct collectives *collectives, GError **error);

/* How many meetings some member never came to. */
uint64_t collectives_incomplete(const struct collectives *collectives);

void collectives_share(struct collectives *collectives, struct share *share);
