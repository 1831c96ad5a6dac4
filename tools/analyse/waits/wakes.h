/* Waits that any thread may end: for a condition variable, a semaphore, a futex, a pipe or socket,
 * or a one-sided epoch or lock. Each is put down to the latest call that could have ended it. */
#pragma once

#include "tools/analyse/profile/share.h"
#include "tools/analyse/waits/dependencies.h"
#include "tools/analyse/waits/waits.h"

enum {
	/* A transfer on a pipe or socket that is over sooner than this, in ns, did not block. */
	SHORTEST_BLOCKED_TRANSFER = 20000
};

struct wakes *wakes_new(struct waits *waits, struct dependencies *dependencies);
void wakes_free(struct wakes *wakes);

/* Needs no ENTER. */
void wakes_add(struct wakes *wakes, const struct event *event);

/* Adds the waits and their dependencies. */
bool wakes_finish(struct wakes *wakes, GError **error);

static inline bool region_is_task(const struct region *region)
{
	return region->role == OTF2_REGION_ROLE_TASK ||
	       region->role == OTF2_REGION_ROLE_TASK_UNTIED;
}

void wakes_share(struct wakes *wakes, struct share *share);
