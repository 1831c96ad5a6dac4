/* The causes of a run's waiting, each with what fixing it would save. */
#pragma once

#include "tools/analyse/causes/fixes.h"

/* Of struct fix, the largest saving first; or NULL on failure. The savings add up: each is what is
 * left to gain once those before it are made. The call tree must be finished. */
GPtrArray *causes_find(const struct run *run, const struct mixes *mixes, const struct locks *locks,
		       const struct waits *waits, const struct critical_path *path, GError **error);
