/* What is read from, and left in, glibc's own locks.
 *
 * No call need show that a lock is new: std::mutex and PTHREAD_MUTEX_INITIALIZER just zero its
 * memory. So a mutex or read-write lock gets a mark, a number in four bytes that glibc zeroes with
 * the rest and does not use for that kind of lock. Zeros there show a new lock, and every process
 * that shares the lock reads the same mark, wherever it has mapped it. */
#pragma once

#include "shim/shim.h"

#include <linux/futex.h>
#include <pthread.h>

enum lock_type {
	LOCK_MUTEX,
	LOCK_RWLOCK,
	LOCK_UNMARKED, /* Spin locks and OpenMP's have no room, but must be made by a call. */
};

/* In a struct lock, these stand for a mark. */
#define MARK_NONE (UINT64_C(1) << 32)
#define MARK_ENDED (UINT64_C(2) << 32)

enum {
	/* In a mutex's __kind. A robust one always has the shared bit too. */
	MUTEX_ROBUST = 16,
	MUTEX_INHERITS_PRIORITY = 32,
	MUTEX_SHARED = 128,
	/* In a read-write lock's __readers, whose upper bits count the readers. */
	RWLOCK_HAS_WRITER = 2,
	RWLOCK_READER_SHIFT = 3,
};

typedef uint32_t __attribute__((may_alias)) lock_mark;

/* Only a robust mutex is ever in a list, and it never spins. */
SHIM_INLINE lock_mark *lock_mark_in(void *address, enum lock_type type)
{
	pthread_mutex_t *mutex = address;
	pthread_rwlock_t *rwlock = address;

	if (type == LOCK_RWLOCK)
		return (lock_mark *)&rwlock->__data.__pad2;
	return unlikely(mutex->__data.__kind & MUTEX_ROBUST) ? (lock_mark *)&mutex->__data.__spins
							     : (lock_mark *)&mutex->__data.__list;
}

SHIM_INLINE uint64_t lock_read_mark(void *address, enum lock_type type)
{
	return type == LOCK_UNMARKED
		       ? MARK_NONE
		       : __atomic_load_n(lock_mark_in(address, type), __ATOMIC_RELAXED);
}

/* Whether it was made with PTHREAD_PROCESS_SHARED, or is robust. */
SHIM_INLINE bool lock_may_be_shared(const void *address, enum lock_type type)
{
	if (type == LOCK_MUTEX)
		return ((const pthread_mutex_t *)address)->__data.__kind & MUTEX_SHARED;
	return type == LOCK_RWLOCK && ((const pthread_rwlock_t *)address)->__data.__shared;
}

/* For its holder: whether a thread of any process is waiting for it. */
SHIM_INLINE bool lock_has_waiters(const void *address, enum lock_type type)
{
	const volatile pthread_mutex_t *mutex = address;
	const volatile pthread_rwlock_t *rwlock = address;

	if (type == LOCK_MUTEX)
		return mutex->__data.__kind & (MUTEX_ROBUST | MUTEX_INHERITS_PRIORITY)
			       ? mutex->__data.__lock & FUTEX_WAITERS
			       : mutex->__data.__lock & 2;
	if (type != LOCK_RWLOCK)
		return false;
	if (!rwlock->__data.__cur_writer)
		return rwlock->__data.__readers & RWLOCK_HAS_WRITER;
	return rwlock->__data.__readers >> RWLOCK_READER_SHIFT ||
	       rwlock->__data.__writers_futex > 1;
}
