/* Turns what each thread did between the calls at which it may wait into steps of work.
 *
 * A long stretch is divided by its own samples or calls. A short one may have no sample, so all
 * those of a thread that end at one place are taken to hold the same mix. */
#pragma once

#include "tools/analyse/causes/mixes.h"
#include "tools/analyse/profile/profile.h"
#include "tools/analyse/waits/polling.h"

struct work *work_new(const struct profile *profile, const struct polling *polling,
		      const struct locks *locks, struct mixes *mixes);
void work_free(struct work *work);

/* Takes every event, after the profile and the polling have, and before the locks. */
void work_add(struct work *work, const struct event *event);
void work_end_thread(struct work *work);
