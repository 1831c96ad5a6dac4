/* The chain of work that set the length of the run: walking back from the end, it stays on a thread
 * until that thread had to wait, and then moves to the thread that it waited for. */
#pragma once

#include "tools/analyse/causes/mixes.h"
#include "tools/analyse/profile/timeline.h"
#include "tools/base/tape.h"

struct critical_path {
	uint64_t length;
	struct tape *steps; /* All of the run's. Played backwards, they come in order of time. */
};

/* Takes the steps of `dependencies`, and adds the `critical` times of threads, call paths and
 * mixes. It reads the threads on the path again. `timeline` may be NULL. NULL on failure. */
struct critical_path *critical_path_find(struct run *run, struct dependencies *dependencies,
					 struct mixes *mixes, struct timeline *timeline,
					 GError **error);
void critical_path_free(struct critical_path *path);

/* Whether the run lasts at least until the thread's work ends. */
bool critical_path_may_end_in(const struct run *run, const struct thread_summary *thread);
