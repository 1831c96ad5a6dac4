/* Takes the hooks out of the busiest code of functions that are throttled or excluded. A site that
 * is not patched still calls its hook, with the same result. */
#pragma once

#include "shim/shim.h"

/* For a hook that returns to `return_address`, and whose point is counted or excluded. Returns how
 * many such hooks the thread should let pass before it calls again. */
int32_t patching_consider(const struct point *point, void *return_address);
