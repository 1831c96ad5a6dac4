/* Records one running process from outside. Each look at a thread stands for the time since the one
 * before: as a sample, or as a stay in the call that its stack shows. */
#pragma once

#include "tools/spool/writer.h"

/* Takes `writer`, whose header names the process. `files` is from unwinder_files_new(). */
struct watch *watch_new(struct spool_writer *writer, uint32_t hz, GHashTable *files);

/* Returns how many threads it has, or 0 once it is gone. */
unsigned watch_look(struct watch *watch);

/* Leaves a spool that is complete up to the latest look. */
void watch_flush(struct watch *watch);
void watch_free(struct watch *watch);
