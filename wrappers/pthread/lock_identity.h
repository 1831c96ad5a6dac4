/* Gives each lock an id, and tells it from those that had its address before. */
#pragma once

#include "wrappers/pthread/lock_marks.h"
#include "wrappers/pthread/lock_table.h"

struct lock_use {
	enum lock_type type;
	bool by_reader;
	bool contended;
};

struct lock *lock_of_slowly(void *address, const struct point *point, struct lock_use use);

/* For a thread that has just taken the lock at `point`, which may be NULL. Returns NULL if there
 * are too many locks, or no room. */
SHIM_INLINE struct lock *lock_of(void *address, const struct point *point, struct lock_use use)
{
	struct lock *lock = lock_find(address);

	if (likely(lock && __atomic_load_n(&lock->mark, __ATOMIC_ACQUIRE) ==
				   lock_read_mark(address, use.type)))
		return lock;
	return lock_of_slowly(address, point, use);
}

/* A call makes a lock that will have no mark. */
SHIM_INLINE void lock_made(const volatile void *address)
{
	struct lock *earlier = lock_find((const void *)address);

	if (earlier)
		__atomic_store_n(&earlier->mark, MARK_ENDED, __ATOMIC_RELAXED);
}
