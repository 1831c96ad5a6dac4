/* Mutexes, read-write and spin locks, and the condition waits that release a mutex. */
#include "wrappers/pthread/holds.h"

#include <errno.h>
#include <pthread.h>

#define CALL(name, flags) \
	static const struct call call = { #name, INTERFACE_PTHREAD, ROLE_WRAPPER, flags }

enum {
	MUTEX_KIND_SHARED = 128, /* In glibc's __kind. */
};

SHIM_INLINE enum hold mutex_hold(const pthread_mutex_t *mutex)
{
	if (mutex->__data.__kind & MUTEX_KIND_SHARED)
		return HOLD_UNTRACKED;
	return mutex->__data.__count > 1 ? HOLD_AGAIN : HOLD_EXCLUSIVE;
}

SHIM_INLINE enum hold rwlock_hold(const pthread_rwlock_t *rwlock, enum hold hold)
{
	return rwlock->__data.__shared ? HOLD_UNTRACKED : hold;
}

SHIM_INLINE bool is_held(int error)
{
	return likely(!error) || error == EOWNERDEAD;
}

/* When throttled, it tries the lock first: only a call that has to wait is recorded. */
#define WRAP_LOCK(name, try, type, hold)                                                \
	SHIM_EXPORT int name(type *lock)                                                \
	{                                                                               \
		CALL(name, CALL_MAY_THROTTLE);                                          \
		struct span span;                                                       \
		bool contended = false;                                                 \
		int error = EBUSY;                                                      \
                                                                                        \
		span_enter(&span, &call, CALL_SITE);                                    \
		if (span.state == SPAN_COUNTED && (error = REAL(try)(lock)) == EBUSY) { \
			span_keep(&span, clock_ticks());                                \
			contended = true;                                               \
		}                                                                       \
		if (error == EBUSY)                                                     \
			error = REAL(name)(lock);                                       \
		span_returned(&span);                                                   \
		if (is_held(error))                                                     \
			hold_begin(&span, EVENT_LOCK_ACQUIRE, lock, hold, contended);   \
		span_leave(&span);                                                      \
		return error;                                                           \
	}

#define WRAP_ATTEMPT(name, flags, hold, parameters, arguments)                    \
	SHIM_EXPORT int name parameters                                           \
	{                                                                         \
		CALL(name, flags);                                                \
		struct span span;                                                 \
                                                                                  \
		span_enter(&span, &call, CALL_SITE);                              \
		int error = REAL(name) arguments;                                 \
		span_returned(&span);                                             \
		if (is_held(error))                                               \
			hold_begin(&span, EVENT_LOCK_ACQUIRE, lock, hold, false); \
		span_leave(&span);                                                \
		return error;                                                     \
	}

#define WRAP_TRY(name, type, hold) \
	WRAP_ATTEMPT(name, CALL_MAY_THROTTLE, hold, (type * lock), (lock))
#define WRAP_TIMED(name, type, hold) \
	WRAP_ATTEMPT(name, 0, hold, (type * lock, const struct timespec *until), (lock, until))
#define WRAP_CLOCKED(name, type, hold)                                                            \
	WRAP_ATTEMPT(name, 0, hold, (type * lock, clockid_t clock, const struct timespec *until), \
		     (lock, clock, until))

#define WRAP_UNLOCK(name, type, maybe_shared)                            \
	SHIM_EXPORT int name(type *lock)                                 \
	{                                                                \
		CALL(name, CALL_MAY_THROTTLE);                           \
		struct span span;                                        \
                                                                         \
		span_enter(&span, &call, CALL_SITE);                     \
		hold_end(&span, EVENT_LOCK_RELEASE, lock, maybe_shared); \
		int error = REAL(name)(lock);                            \
		span_finish(&span);                                      \
		return error;                                            \
	}

#define WRAP_CONDITION_WAIT(name, parameters, arguments)                                        \
	SHIM_EXPORT int name parameters                                                         \
	{                                                                                       \
		CALL(name, 0);                                                                  \
		struct span span;                                                               \
                                                                                                \
		span_enter(&span, &call, CALL_SITE);                                            \
		hold_end(&span, EVENT_LOCK_RELEASE, mutex, false);                              \
		int error = REAL(name) arguments;                                               \
		span_returned(&span);                                                           \
		if (is_held(error) || error == ETIMEDOUT)                                       \
			hold_begin(&span, EVENT_LOCK_ACQUIRE, mutex, mutex_hold(mutex), false); \
		span_leave(&span);                                                              \
		return error;                                                                   \
	}

#define MUTEX pthread_mutex_t, mutex_hold(lock)
#define READER pthread_rwlock_t, rwlock_hold(lock, HOLD_SHARED)
#define WRITER pthread_rwlock_t, rwlock_hold(lock, HOLD_EXCLUSIVE)
#define SPIN pthread_spinlock_t, HOLD_EXCLUSIVE
/* Expands the pairs above before `wrap` counts its arguments. */
#define ROW(wrap, ...) wrap(__VA_ARGS__)

ROW(WRAP_LOCK, pthread_mutex_lock, pthread_mutex_trylock, MUTEX)
ROW(WRAP_LOCK, pthread_rwlock_rdlock, pthread_rwlock_tryrdlock, READER)
ROW(WRAP_LOCK, pthread_rwlock_wrlock, pthread_rwlock_trywrlock, WRITER)
ROW(WRAP_LOCK, pthread_spin_lock, pthread_spin_trylock, SPIN)
ROW(WRAP_TRY, pthread_mutex_trylock, MUTEX)
ROW(WRAP_TRY, pthread_rwlock_tryrdlock, READER)
ROW(WRAP_TRY, pthread_rwlock_trywrlock, WRITER)
ROW(WRAP_TRY, pthread_spin_trylock, SPIN)
ROW(WRAP_TIMED, pthread_mutex_timedlock, MUTEX)
ROW(WRAP_TIMED, pthread_rwlock_timedrdlock, READER)
ROW(WRAP_TIMED, pthread_rwlock_timedwrlock, WRITER)
WRAP_UNLOCK(pthread_mutex_unlock, pthread_mutex_t, false)
WRAP_UNLOCK(pthread_rwlock_unlock, pthread_rwlock_t, !lock->__data.__cur_writer)
WRAP_UNLOCK(pthread_spin_unlock, pthread_spinlock_t, false)
WRAP_CONDITION_WAIT(pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t *mutex),
		    (condition, mutex))
WRAP_CONDITION_WAIT(pthread_cond_timedwait,
		    (pthread_cond_t * condition, pthread_mutex_t *mutex,
		     const struct timespec *until),
		    (condition, mutex, until))

#if __GLIBC_PREREQ(2, 30)
ROW(WRAP_CLOCKED, pthread_mutex_clocklock, MUTEX)
ROW(WRAP_CLOCKED, pthread_rwlock_clockrdlock, READER)
ROW(WRAP_CLOCKED, pthread_rwlock_clockwrlock, WRITER)
WRAP_CONDITION_WAIT(pthread_cond_clockwait,
		    (pthread_cond_t * condition, pthread_mutex_t *mutex, clockid_t clock,
		     const struct timespec *until),
		    (condition, mutex, clock, until))
#endif
