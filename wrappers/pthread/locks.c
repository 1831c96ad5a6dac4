/* Mutexes, read-write and spin locks, and the condition waits that release a mutex. */
#include "wrappers/newer/libc.h"
#include "wrappers/pthread/lock_calls.h"
#include "wrappers/python/gil.h"

#define ERRNO_OF(result) (result)

#define WRAP(name, parameters, body)    \
	SHIM_EXPORT int name parameters \
	{                               \
		body;                   \
	}

#define WRAP_LOCK(name, try, type, hold) WRAP(name, (type * lock), TAKE_LOCK(name, try, hold))
#define WRAP_TRY(name, type, hold) \
	WRAP(name, (type * lock), ATTEMPT_LOCK(name, CALL_MAY_THROTTLE, hold, (lock)))
#define WRAP_TIMED(name, type, hold)                            \
	WRAP(name, (type * lock, const struct timespec *until), \
	     ATTEMPT_LOCK(name, 0, hold, (lock, until)))
#define WRAP_CLOCKED(name, type, hold)                                           \
	WRAP(name, (type * lock, clockid_t clock, const struct timespec *until), \
	     ATTEMPT_LOCK(name, 0, hold, (lock, clock, until)))
#define WRAP_UNLOCK(name, type, maybe_shared) \
	WRAP(name, (type * lock), RELEASE_LOCK(name, maybe_shared))
#define CONDITION_WAIT(name, arguments) \
	WAIT_FOR_CONDITION(name, object_of_condition(condition), REAL(name) arguments)
#define UNLESS_GIL(call)        \
	if (gil_has_part(lock)) \
	return call

#define MUTEX pthread_mutex_t, mutex_hold(lock)
#define READER pthread_rwlock_t, HOLD_SHARED
#define WRITER pthread_rwlock_t, HOLD_EXCLUSIVE
#define SPIN pthread_spinlock_t, HOLD_EXCLUSIVE
/* Expands the pairs above before `wrap` counts its arguments. */
#define ROW(wrap, ...) wrap(__VA_ARGS__)

WRAP(pthread_mutex_lock, (pthread_mutex_t * lock), UNLESS_GIL(gil_lock_mutex(lock));
     TAKE_LOCK(pthread_mutex_lock, pthread_mutex_trylock, mutex_hold(lock)))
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
WRAP(pthread_mutex_unlock, (pthread_mutex_t * lock), UNLESS_GIL(gil_unlock_mutex(lock));
     RELEASE_LOCK(pthread_mutex_unlock, false))
WRAP_UNLOCK(pthread_rwlock_unlock, pthread_rwlock_t, !lock->__data.__cur_writer)
WRAP_UNLOCK(pthread_spin_unlock, pthread_spinlock_t, false)
WRAP(pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t *lock),
     UNLESS_GIL(gil_wait(condition, lock, NULL, CALL_SITE));
     CONDITION_WAIT(pthread_cond_wait, (condition, lock)))
WRAP(pthread_cond_timedwait,
     (pthread_cond_t * condition, pthread_mutex_t *lock, const struct timespec *until),
     UNLESS_GIL(gil_wait(condition, lock, until, CALL_SITE));
     CONDITION_WAIT(pthread_cond_timedwait, (condition, lock, until)))

ROW(WRAP_CLOCKED, pthread_mutex_clocklock, MUTEX)
ROW(WRAP_CLOCKED, pthread_rwlock_clockrdlock, READER)
ROW(WRAP_CLOCKED, pthread_rwlock_clockwrlock, WRITER)
WRAP(pthread_cond_clockwait,
     (pthread_cond_t * condition, pthread_mutex_t *lock, clockid_t clock,
      const struct timespec *until),
     CONDITION_WAIT(pthread_cond_clockwait, (condition, lock, clock, until)))

SHIM_EXPORT int pthread_spin_init(pthread_spinlock_t *lock, int shared)
{
	lock_made(lock);
	return REAL(pthread_spin_init)(lock, shared);
}

#ifdef __x86_64__
CURRENT_VERSION(pthread_cond_wait, "GLIBC_2.3.2");
CURRENT_VERSION(pthread_cond_timedwait, "GLIBC_2.3.2");

/* The first versions take another kind of condition variable. */
#define WRAP_FIRST_CONDITION_WAIT(name, parameters, arguments)                \
	SHIM_EXPORT int tracerun_first_##name parameters;                     \
	WRAP(tracerun_first_##name, parameters,                               \
	     WAIT_FOR_CONDITION(name, (uintptr_t)condition,                   \
				REAL_VERSION(name, "GLIBC_2.2.5") arguments)) \
	EARLIER_VERSION(tracerun_first_##name, name, "GLIBC_2.2.5")

WRAP_FIRST_CONDITION_WAIT(pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t *lock),
			  (condition, lock));
WRAP_FIRST_CONDITION_WAIT(pthread_cond_timedwait,
			  (pthread_cond_t * condition, pthread_mutex_t *lock,
			   const struct timespec *until),
			  (condition, lock, until));
#endif
