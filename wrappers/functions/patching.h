/* Takes the hooks out of the busiest code of functions that are throttled or excluded. A site that
 * is not patched still calls its hook, with the same result. */
#pragma once

#include "shim/shim.h"

enum {
	/* A patch costs about as much as so many hooks. A prime, so that in a loop each has its
	 * turn.
	 */
	HOOKS_BETWEEN_PATCHES = 8191
};

/* For a hook that returns to `return_address`, and whose point is counted or excluded. */
void patching_consider(const struct point *point, void *return_address);
