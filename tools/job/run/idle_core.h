/* Finds a core that the job may use and leaves idle. */
#pragma once

struct idle_core;

/* Starts to watch this process's CPUs. NULL if work on one would cost the job time all the same:
 * there is only one, or a quota holds for all together. */
struct idle_core *idle_core_new(void);
void idle_core_free(struct idle_core *watch);

/* A CPU whose core has been idle since the last call, but for this process's work on the CPU that
 * was returned then; or -1. The kernel counts in steps of 10 ms. */
int idle_core_find(struct idle_core *watch);
