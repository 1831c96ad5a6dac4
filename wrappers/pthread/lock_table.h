/* What the process knows of each address at which it has taken a lock. */
#pragma once

#include "shim/format/pthread.h"
#include "shim/shim.h"

/* The lock that is at one address now. That lock itself guards this. */
struct lock {
	uint64_t mark; /* See lock_marks.h. */
	struct lock_definition *definition;
	/* Acquisitions up to this one are recorded even if throttled, to show who holds the lock.
	 */
	uint64_t watch_until;
	uint32_t id;
	uint32_t recorded_holds; /* Whose releases are still to be recorded. */
	bool between_processes;
	struct lock_series *series; /* See lock_identity.c. */
};

/* By address. It is changed under the process's lock. */
extern struct map lock_table;

/* NULL if no lock has been seen there. */
SHIM_INLINE struct lock *lock_find(const void *address)
{
	return (struct lock *)map_get(&lock_table, (uintptr_t)address);
}
