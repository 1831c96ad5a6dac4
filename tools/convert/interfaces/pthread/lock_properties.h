/* What the archive says of locks beside their events: names, counts, and which belong together. */
#pragma once

#include "shim/format/pthread.h"
#include "tools/convert/core/model.h"

/* A process's are kept in a GArray, with lock N at N - 1. */
struct lock {
	struct stored_lock stored;
	uint64_t recorded; /* Acquisitions. Added to atomically, as each track ends. */
};

/* Finds the locks that processes share, once each process has been added. */
GHashTable *shared_locks_new(void);
void shared_locks_add(GHashTable *shared, const struct process *process, const GArray *locks);
/* For all converters together, after that. */
void shared_locks_number(GHashTable *shared, const struct ranks *ranks);

/* Returns whether all of the process's acquisitions have records. */
bool locks_describe(struct process *process, const GArray *locks, GHashTable *shared);
