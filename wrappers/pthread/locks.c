/* Mutexes, read-write and spin locks, and the condition waits that release a mutex. */
#include "wrappers/pthread/lock_table.h"

#include <errno.h>
#include <pthread.h>

#define CALL(name, flags) \
	static const struct call call = { #name, INTERFACE_PTHREAD, ROLE_WRAPPER, flags }

enum {
	MUTEX_KIND_SHARED = 128, /* In glibc's __kind. */
	WATCHED_AFTER_CONTENTION = 1000,
};

enum hold {
	HOLD_UNTRACKED, /* Shared between processes, where our order would mean nothing. */
	HOLD_EXCLUSIVE,
	HOLD_AGAIN, /* A recursive mutex that this thread already has. */
	HOLD_SHARED,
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

/* The lock is now held, and the span's time is when that happened. */
SHIM_INLINE void note_acquired(struct span *span, const volatile void *address, enum hold hold,
			       bool contended)
{
	const struct lock *lock = span->state != SPAN_OFF && hold != HOLD_UNTRACKED
					  ? lock_of((const void *)address)
					  : NULL;

	if (unlikely(!lock))
		return;

	uint64_t *count = &lock->definition->acquisitions;
	uint64_t order = hold == HOLD_SHARED  ? __atomic_add_fetch(count, 1, __ATOMIC_RELAXED)
			 : hold == HOLD_AGAIN ? *count
					      : ++*count;

	if (contended)
		lock->state->watch_until = order + WATCHED_AFTER_CONTENTION;
	if (span->state == SPAN_COUNTED && (order <= lock->state->watch_until ||
					    (hold == HOLD_AGAIN && lock->state->recorded_holds)))
		span_keep(span, clock_ticks());
	if (!span_recorded(span))
		return;

	struct lock_acquire acquire = { lock->id, (uint32_t)order };
	if (hold == HOLD_SHARED)
		__atomic_add_fetch(&lock->state->recorded_holds, 1, __ATOMIC_RELAXED);
	else
		lock->state->recorded_holds =
			hold == HOLD_AGAIN ? lock->state->recorded_holds + 1 : 1;
	span_put(span, EVENT_LOCK_ACQUIRE, &acquire, sizeof acquire);
}

/* The lock is about to be released. If its acquisition was recorded, so must this be. */
SHIM_INLINE void note_releasing(struct span *span, const volatile void *address, bool maybe_shared)
{
	const struct lock *lock = span->state != SPAN_OFF ? lock_find((const void *)address) : NULL;

	if (!lock || !__atomic_load_n(&lock->state->recorded_holds, __ATOMIC_RELAXED))
		return;
	/* Which of several readers was recorded is not known, so all are until a writer comes. */
	if (!maybe_shared)
		lock->state->recorded_holds--;
	if (span->state == SPAN_COUNTED)
		span_keep(span, clock_ticks());
	span_put_word(span, EVENT_LOCK_RELEASE, lock->id);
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
			note_acquired(&span, lock, hold, contended);                    \
		span_leave(&span);                                                      \
		return error;                                                           \
	}

#define WRAP_ATTEMPT(name, flags, hold, parameters, arguments)   \
	SHIM_EXPORT int name parameters                          \
	{                                                        \
		CALL(name, flags);                               \
		struct span span;                                \
                                                                 \
		span_enter(&span, &call, CALL_SITE);             \
		int error = REAL(name) arguments;                \
		span_returned(&span);                            \
		if (is_held(error))                              \
			note_acquired(&span, lock, hold, false); \
		span_leave(&span);                               \
		return error;                                    \
	}

#define WRAP_TRY(name, type, hold) \
	WRAP_ATTEMPT(name, CALL_MAY_THROTTLE, hold, (type * lock), (lock))
#define WRAP_TIMED(name, type, hold) \
	WRAP_ATTEMPT(name, 0, hold, (type * lock, const struct timespec *until), (lock, until))
#define WRAP_CLOCKED(name, type, hold)                                                            \
	WRAP_ATTEMPT(name, 0, hold, (type * lock, clockid_t clock, const struct timespec *until), \
		     (lock, clock, until))

#define WRAP_UNLOCK(name, type, maybe_shared)              \
	SHIM_EXPORT int name(type *lock)                   \
	{                                                  \
		CALL(name, CALL_MAY_THROTTLE);             \
		struct span span;                          \
                                                           \
		span_enter(&span, &call, CALL_SITE);       \
		note_releasing(&span, lock, maybe_shared); \
		int error = REAL(name)(lock);              \
		span_finish(&span);                        \
		return error;                              \
	}

#define WRAP_CONDITION_WAIT(name, parameters, arguments)                       \
	SHIM_EXPORT int name parameters                                        \
	{                                                                      \
		CALL(name, 0);                                                 \
		struct span span;                                              \
                                                                               \
		span_enter(&span, &call, CALL_SITE);                           \
		note_releasing(&span, mutex, false);                           \
		int error = REAL(name) arguments;                              \
		span_returned(&span);                                          \
		if (is_held(error) || error == ETIMEDOUT)                      \
			note_acquired(&span, mutex, mutex_hold(mutex), false); \
		span_leave(&span);                                             \
		return error;                                                  \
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
