/* Tells the threads and processes that are known to be the MPI library's, or to launch an MPI job,
 * from the program's. Whatever is in doubt is the program's. */
#pragma once

#include "tools/analyse/profile/lineage.h"

struct helpers *helpers_new(struct run *run, const struct lineage *lineage);
void helpers_free(struct helpers *helpers);

/* These set the thread's `is_helper`: as far as is known when it begins, and for good at its end.
 * Parents must be read before their children. helpers_add() follows lineage_add(), and needs no
 * ENTER. */
void helpers_begin_thread(struct helpers *helpers, const struct location *location);
void helpers_add(struct helpers *helpers, const struct event *event);
void helpers_end_thread(struct helpers *helpers);
