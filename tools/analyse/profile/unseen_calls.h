/* Calls that left no events, because an option left them out or they were throttled, lie in what
 * looks like the program's own code. */
#pragma once

#include "tools/analyse/profile/run.h"

/* Moves the time that they may have taken from the thread's own code to OTHER. `nodes` are those
 * whose pending totals are the thread's. */
void unseen_calls_set_aside(struct thread_summary *thread, const GPtrArray *nodes);
