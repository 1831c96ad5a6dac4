/* Takes the exit hook from a throttled function, whose calls are counted as they begin. No call of
 * it may be recorded from then on, so a forked child, which starts unthrottled, gets it back. */
#pragma once

#include "wrappers/functions/hook_sites.h"

/* Whether a recorded call of the function may still need its leave. Under the process's lock, as is
 * the next. */
bool exit_is_needed(const void *function);

/* Returns false if the site stays as it is. */
bool exit_remove(const void *function, const struct hook_site *site);

bool exit_is_removed(const void *function);

/* Whether the parent removed one, and this process may not write to its code. */
bool exit_is_lost(const void *function);
