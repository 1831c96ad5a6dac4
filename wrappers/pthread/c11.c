/* C11's threads, mutexes and condition variables. glibc builds them on pthreads, with the same
 * layouts, but without passing through those wrappers. */
#include "shim/shim.h"
#include "wrappers/pthread/lock_calls.h"
#include "wrappers/pthread/origin.h"
#include "wrappers/pthread/thread_life.h"

#include <threads.h>

#define ERRNO_OF(result)                         \
	((result) == thrd_success    ? 0         \
	 : (result) == thrd_busy     ? EBUSY     \
	 : (result) == thrd_timedout ? ETIMEDOUT \
				     : EINVAL)

typedef long any_function(long, long, long, long, long, long);

/* Some libraries bring their own versions of these names, with other types and results. Those are
 * called as they were, with all six registers, and the pthread calls beneath them are recorded.
 * `arguments` gives glibc's parameters from the registers a, b and c. */
#define WRAP(name, parameters, arguments)                                            \
	SHIM_INLINE int record_##name parameters;                                    \
	SHIM_EXPORT any_function wrap_##name __asm__(#name);                         \
	SHIM_EXPORT long wrap_##name(long a, long b, long c, long d, long e, long f) \
	{                                                                            \
		static enum origin origin;                                           \
		any_function *real = REAL_NAMED(wrap_##name, #name);                 \
                                                                                     \
		return is_glibcs(&origin, real) ? record_##name arguments            \
						: real(a, b, c, d, e, f);            \
	}                                                                            \
	SHIM_INLINE int record_##name parameters

#define ENTER(name, role)                                                   \
	static const struct call call = { #name, INTERFACE_PTHREAD, role }; \
	struct span span;                                                   \
                                                                            \
	span_enter(&span, &call, CALL_SITE)

#define WRAP_CALL(name, type, before)              \
	WRAP(name, (type argument), ((type)a))     \
	{                                          \
		ENTER(name, ROLE_WRAPPER);         \
		before;                            \
		int result = REAL(name)(argument); \
		span_finish(&span);                \
		return result;                     \
	}

/* ---- Threads */

WRAP(thrd_create, (thrd_t * thread, thrd_start_t routine, void *argument),
     ((void *)a, (thrd_start_t)b, (void *)c))
{
	ENTER(thrd_create, ROLE_THREAD_CREATE);
	struct stream *stream = thread_prepare(&span, routine, argument);
	int result = stream ? REAL(thrd_create)(thread, thread_run_c11, stream)
			    : REAL(thrd_create)(thread, routine, argument);

	if (result != thrd_success && stream)
		stream_discard(stream);
	span_finish(&span);
	return result;
}

WRAP(thrd_join, (thrd_t thread, int *status), (a, (void *)b))
{
	ENTER(thrd_join, ROLE_THREAD_WAIT);
	int result = REAL(thrd_join)(thread, status);

	thread_finish_join(&span, thread, result == thrd_success);
	return result;
}

WRAP(thrd_exit, (int status), ((int)a))
{
	ENTER(thrd_exit, ROLE_WRAPPER);
	span_finish(&span);
	REAL(thrd_exit)(status);
	__builtin_unreachable();
}

WRAP_CALL(thrd_detach, thrd_t, )

/* ---- Mutexes */

WRAP(mtx_lock, (mtx_t * lock), ((void *)a))
{
	TAKE_LOCK(mtx_lock, mtx_trylock, mutex_hold(lock));
}

WRAP(mtx_trylock, (mtx_t * lock), ((void *)a))
{
	ATTEMPT_LOCK(mtx_trylock, CALL_MAY_THROTTLE, mutex_hold(lock), (lock));
}

WRAP(mtx_timedlock, (mtx_t * lock, const struct timespec *until), ((void *)a, (void *)b))
{
	ATTEMPT_LOCK(mtx_timedlock, 0, mutex_hold(lock), (lock, until));
}

WRAP(mtx_unlock, (mtx_t * lock), ((void *)a))
{
	RELEASE_LOCK(mtx_unlock, false);
}

/* ---- Condition variables */

WRAP(cnd_wait, (cnd_t * condition, mtx_t *lock), ((void *)a, (void *)b))
{
	WAIT_FOR_CONDITION(cnd_wait, (uintptr_t)condition, REAL(cnd_wait)(condition, lock));
}

WRAP(cnd_timedwait, (cnd_t * condition, mtx_t *lock, const struct timespec *until),
     ((void *)a, (void *)b, (void *)c))
{
	WAIT_FOR_CONDITION(cnd_timedwait, (uintptr_t)condition,
			   REAL(cnd_timedwait)(condition, lock, until));
}

WRAP_CALL(cnd_signal, cnd_t *, object_put(&span, EVENT_WAKES, (uintptr_t)argument))
WRAP_CALL(cnd_broadcast, cnd_t *, object_put(&span, EVENT_WAKES, (uintptr_t)argument))
