/* The bodies of the wrappers that take and release locks, for pthreads and for C11. Each returns
 * the real call's result. `ERRNO_OF` turns that into 0, EBUSY, ETIMEDOUT or another error. */
#pragma once

#include "wrappers/pthread/holds.h"
#include "wrappers/pthread/origin.h"
#include "wrappers/waits/objects.h"

#include <errno.h>

enum {
	/* A recorded call that is longer has waited enough for the lock's holds to be watched. */
	CONTENDED_TICKS = 50000
};

#define TYPE_OF(lock)                                \
	_Generic(lock, pthread_rwlock_t *            \
		 : LOCK_RWLOCK, pthread_spinlock_t * \
		 : LOCK_UNMARKED, default            \
		 : LOCK_MUTEX)

SHIM_INLINE enum hold mutex_hold(const void *mutex)
{
	return ((const pthread_mutex_t *)mutex)->__data.__count > 1 ? HOLD_AGAIN : HOLD_EXCLUSIVE;
}

/* glibc's trylock leaves a robust mutex that cannot be recovered locked, so that later calls hang.
 */
SHIM_INLINE bool may_try(const volatile void *lock, enum lock_type type)
{
	return type != LOCK_MUTEX ||
	       likely(!(((const pthread_mutex_t *)lock)->__data.__kind & MUTEX_ROBUST));
}

SHIM_INLINE bool robust_is_taken(const volatile void *mutex)
{
	return ((const volatile pthread_mutex_t *)mutex)->__data.__lock & FUTEX_TID_MASK;
}

/* Should the call never return, this says which lock it was waiting for. */
SHIM_INLINE void name_if_taken(struct span *span, const volatile void *address, enum lock_type type)
{
	bool is_taken =
		type == LOCK_MUTEX
			? ((const volatile pthread_mutex_t *)address)->__data.__lock
			: type == LOCK_RWLOCK &&
				  ((const volatile pthread_rwlock_t *)address)->__data.__readers >
					  1;
	const struct lock *lock = unlikely(is_taken) ? lock_find((const void *)address) : NULL;

	if (lock)
		span_put_word(span, EVENT_WAITS_FOR_LOCK, lock->id);
}

SHIM_INLINE bool is_held(int error)
{
	return likely(!error) || error == EOWNERDEAD;
}

#define LOCK_CALL(name, flags)                                                             \
	static const struct call call = { #name, INTERFACE_PTHREAD, ROLE_WRAPPER, flags }; \
	struct span span

#define ENTER_LOCK_CALL(name, flags) \
	LOCK_CALL(name, flags);      \
	span_enter(&span, &call, CALL_SITE)

/* It tries the lock first. Only a call that finds it taken has a length or, if throttled, a record.
 * Another tool or a sanitizer that stands behind a recorded call gets that very call. */
#define TAKE_LOCK(name, try, hold)                                                              \
	LOCK_CALL(name, CALL_MAY_THROTTLE);                                                     \
	static enum origin origin;                                                              \
	const struct point *point = span_recorded_point(&call, CALL_SITE);                      \
                                                                                                \
	if (point && is_glibcs(&origin, REAL(name)) && may_try(lock, TYPE_OF(lock)) &&          \
	    likely(!REAL(try)(lock))) {                                                         \
		span_enter_at(&span, point);                                                    \
		hold_begin_of(TYPE_OF(lock), &span, EVENT_LOCK_ACQUIRE, lock, hold, false);     \
		span_leave(&span);                                                              \
		return 0;                                                                       \
	}                                                                                       \
	span_enter(&span, &call, CALL_SITE);                                                    \
                                                                                                \
	bool counted = span.state == SPAN_COUNTED;                                              \
	bool tries = counted && may_try(lock, TYPE_OF(lock));                                   \
	int result = tries ? REAL(try)(lock) : 0;                                               \
	bool contended = tries ? ERRNO_OF(result) == EBUSY : counted && robust_is_taken(lock);  \
                                                                                                \
	if (contended)                                                                          \
		span_keep(&span, clock_ticks());                                                \
	if (span_recorded(&span))                                                               \
		name_if_taken(&span, lock, TYPE_OF(lock));                                      \
	if (contended || !tries)                                                                \
		result = REAL(name)(lock);                                                      \
	uint64_t entered = span.time;                                                           \
	span_returned(&span);                                                                   \
	contended |= span_recorded(&span) && span.time - entered > CONTENDED_TICKS;             \
	if (is_held(ERRNO_OF(result)))                                                          \
		hold_begin_of(TYPE_OF(lock), &span, EVENT_LOCK_ACQUIRE, lock, hold, contended); \
	span_leave(&span);                                                                      \
	return result

#define ATTEMPT_LOCK(name, flags, hold, arguments)                                          \
	ENTER_LOCK_CALL(name, flags);                                                       \
	int result = REAL(name) arguments;                                                  \
	span_returned(&span);                                                               \
	if (is_held(ERRNO_OF(result)))                                                      \
		hold_begin_of(TYPE_OF(lock), &span, EVENT_LOCK_ACQUIRE, lock, hold, false); \
	span_leave(&span);                                                                  \
	return result

/* Unless it has a thread to wake, it is over sooner than the clock could be read again. */
#define RELEASE_LOCK(name, maybe_shared)                                                          \
	ENTER_LOCK_CALL(name, CALL_MAY_THROTTLE);                                                 \
	hold_end_of(TYPE_OF(lock), &span, EVENT_LOCK_RELEASE, lock, maybe_shared);                \
	bool wakes = span_recorded(&span) && lock_has_waiters((const void *)lock, TYPE_OF(lock)); \
	int result = REAL(name)(lock);                                                            \
	if (unlikely(wakes))                                                                      \
		span_returned(&span);                                                             \
	span_leave(&span);                                                                        \
	return result

#define WAIT_FOR_CONDITION(name, object, real_call)                                             \
	ENTER_LOCK_CALL(name, 0);                                                               \
	hold_end_of(TYPE_OF(lock), &span, EVENT_LOCK_RELEASE, lock, false);                     \
	object_put(&span, EVENT_WAITS_FOR, object);                                             \
	int result = real_call;                                                                 \
	span_returned(&span);                                                                   \
	if (result)                                                                             \
		span_put_word(&span, EVENT_WAIT_FAILED, 0);                                     \
	if (is_held(ERRNO_OF(result)) || ERRNO_OF(result) == ETIMEDOUT)                         \
		hold_begin_of(TYPE_OF(lock), &span, EVENT_LOCK_ACQUIRE, lock, mutex_hold(lock), \
			      false);                                                           \
	span_leave(&span);                                                                      \
	return result
