/* Gives each lock an id, by its address. */
#pragma once

#include "shim/format/pthread.h"
#include "shim/shim.h"

struct lock {
	const void *address; /* NULL in a free entry. */
	struct lock_definition *definition;
	struct lock_state *state;
	uint32_t id;
};

/* What changes, and so cannot move with the table. The lock itself guards it. */
struct lock_state {
	/* Acquisitions up to this one are recorded even if throttled, to show who holds the lock.
	 */
	uint64_t watch_until;
	uint32_t recorded_holds; /* Whose releases are still to be recorded. */
};

/* As for points: an address, with the shift for its hash in the low bits. */
extern uintptr_t lock_table;

SHIM_INLINE struct lock *lock_home(uintptr_t table, const void *address)
{
	uint64_t hash = (uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15);

	return (struct lock *)(table & ~(uintptr_t)63) + (hash >> (table & 63));
}

/* NULL if the lock has not been seen. */
SHIM_INLINE const struct lock *lock_find(const void *address)
{
	for (const struct lock *lock =
		     lock_home(__atomic_load_n(&lock_table, __ATOMIC_ACQUIRE), address);
	     ; lock++) {
		const void *found = __atomic_load_n(&lock->address, __ATOMIC_ACQUIRE);

		if (!found)
			return NULL;
		if (likely(found == address))
			return lock;
	}
}

/* NULL if there are too many locks, or no room. */
const struct lock *lock_define(const void *address);

SHIM_INLINE const struct lock *lock_of(const void *address)
{
	return lock_find(address) ?: lock_define(address);
}
