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

struct lock_entry {
	const void *address; /* NULL in a free entry. */
	struct lock *lock;
};

/* As for points: an address, with the shift for its hash in the low bits. */
extern uintptr_t lock_table;

SHIM_INLINE struct lock_entry *lock_home(uintptr_t table, const void *address)
{
	uint64_t hash = (uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15);

	return (struct lock_entry *)(table & ~(uintptr_t)63) + (hash >> (table & 63));
}

/* NULL if no lock has been seen there. */
SHIM_INLINE struct lock *lock_find(const void *address)
{
	for (const struct lock_entry *entry =
		     lock_home(__atomic_load_n(&lock_table, __ATOMIC_ACQUIRE), address);
	     ; entry++) {
		const void *found = __atomic_load_n(&entry->address, __ATOMIC_ACQUIRE);

		if (!found)
			return NULL;
		if (likely(found == address))
			return entry->lock;
	}
}

/* Under the process's lock, for an address that is not in the table. False if there is no room. */
bool lock_table_add(const void *address, struct lock *lock);
