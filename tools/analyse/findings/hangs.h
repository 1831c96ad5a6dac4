/* Findings about a job that crashed, or whose calls never returned. */
#pragma once

#include "tools/analyse/findings/finder.h"

void find_hangs(struct finder *finder);

/* Threads that ended with the same stack. */
struct last_stack {
	char *who, *stack;
	char *awaits; /* What the first of them waited for, or NULL. */
	guint threads;
};

/* Of struct last_stack, for the processes that were cut short. The caller unrefs it. */
GArray *hangs_list_stacks(const struct results *results);
