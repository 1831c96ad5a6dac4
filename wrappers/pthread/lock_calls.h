/* The bodies of the wrappers that take and release locks, for pthreads and for C11. Each returns
 * the real call's result. `ERRNO_OF` turns that into 0, EBUSY, ETIMEDOUT or another error. */
#pragma once

#include "wrappers/pthread/holds.h"

#include <errno.h>
#include <pthread.h>

enum {
	MUTEX_KIND_SHARED = 128, /* In glibc's __kind. */
};

SHIM_INLINE enum hold mutex_hold(const pthread_mutex_t *mutex)
{
	if (mutex->__data.__kind & MUTEX_KIND_SHARED)
		return HOLD_UNTRACKED;
	return mutex->__data.__count > 1 ? HOLD_AGAIN : HOLD_EXCLUSIVE;
}

SHIM_INLINE bool is_held(int error)
{
	return likely(!error) || error == EOWNERDEAD;
}

#define ENTER_LOCK_CALL(name, flags)                                                       \
	static const struct call call = { #name, INTERFACE_PTHREAD, ROLE_WRAPPER, flags }; \
	struct span span;                                                                  \
                                                                                           \
	span_enter(&span, &call, CALL_SITE)

/* When throttled, it tries the lock first: only a call that has to wait is recorded. */
#define TAKE_LOCK(name, try, hold)                                            \
	ENTER_LOCK_CALL(name, CALL_MAY_THROTTLE);                             \
	bool tries = span.state == SPAN_COUNTED;                              \
	int result = tries ? REAL(try)(lock) : 0;                             \
	bool contended = tries && ERRNO_OF(result) == EBUSY;                  \
                                                                              \
	if (contended)                                                        \
		span_keep(&span, clock_ticks());                              \
	if (contended || !tries)                                              \
		result = REAL(name)(lock);                                    \
	span_returned(&span);                                                 \
	if (is_held(ERRNO_OF(result)))                                        \
		hold_begin(&span, EVENT_LOCK_ACQUIRE, lock, hold, contended); \
	span_leave(&span);                                                    \
	return result

#define ATTEMPT_LOCK(name, flags, hold, arguments)                        \
	ENTER_LOCK_CALL(name, flags);                                     \
	int result = REAL(name) arguments;                                \
	span_returned(&span);                                             \
	if (is_held(ERRNO_OF(result)))                                    \
		hold_begin(&span, EVENT_LOCK_ACQUIRE, lock, hold, false); \
	span_leave(&span);                                                \
	return result

#define RELEASE_LOCK(name, maybe_shared)                         \
	ENTER_LOCK_CALL(name, CALL_MAY_THROTTLE);                \
	hold_end(&span, EVENT_LOCK_RELEASE, lock, maybe_shared); \
	int result = REAL(name)(lock);                           \
	span_finish(&span);                                      \
	return result

#define WAIT_FOR_CONDITION(name, arguments)                                                      \
	ENTER_LOCK_CALL(name, 0);                                                                \
	hold_end(&span, EVENT_LOCK_RELEASE, lock, false);                                        \
	int result = REAL(name) arguments;                                                       \
	span_returned(&span);                                                                    \
	if (is_held(ERRNO_OF(result)) || ERRNO_OF(result) == ETIMEDOUT)                          \
		hold_begin(&span, EVENT_LOCK_ACQUIRE, lock, mutex_hold((pthread_mutex_t *)lock), \
			   false);                                                               \
	span_leave(&span);                                                                       \
	return result
