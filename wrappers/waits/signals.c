/* Semaphores, barriers and the waking of condition variables: none has an owner to record. */
#include "wrappers/newer/libc.h"
#include "wrappers/python/gil.h"
#include "wrappers/waits/objects.h"

#define WRAP(name, parameters, arguments, announce, may_fail)                               \
	SHIM_EXPORT int name parameters                                                     \
	{                                                                                   \
		static const struct call call = { #name, INTERFACE_PTHREAD, ROLE_WRAPPER }; \
		struct span span;                                                           \
                                                                                            \
		if (span_enter(&span, &call, CALL_SITE))                                    \
			announce;                                                           \
		int result = REAL(name) arguments;                                          \
		wait_finish(&span, (may_fail) && result);                                   \
		return result;                                                              \
	}
#define WRAP_WAKE(name, type, object_of)                                                         \
	WRAP(name, (type * object), (object), object_put(&span, EVENT_WAKES, object_of(object)), \
	     false)
#define WRAP_SEMAPHORE_WAIT(name, parameters, arguments) \
	WRAP(name, parameters, arguments,                \
	     object_put(&span, EVENT_WAITS_FOR, object_of_semaphore(semaphore)), true)

SHIM_INLINE void put_arrival(struct span *span, const pthread_barrier_t *barrier)
{
	struct barrier_arrival arrival = arrival_at_barrier(barrier);

	span_put(span, EVENT_MEETS_AT, &arrival, sizeof arrival);
}

WRAP(pthread_barrier_wait, (pthread_barrier_t * barrier), (barrier), put_arrival(&span, barrier),
     false)
WRAP_WAKE(pthread_cond_broadcast, pthread_cond_t, object_of_condition)
WRAP_WAKE(sem_post, sem_t, object_of_semaphore)
WRAP_SEMAPHORE_WAIT(sem_wait, (sem_t * semaphore), (semaphore))
WRAP_SEMAPHORE_WAIT(sem_trywait, (sem_t * semaphore), (semaphore))
WRAP_SEMAPHORE_WAIT(sem_timedwait, (sem_t * semaphore, const struct timespec *until),
		    (semaphore, until))
WRAP_SEMAPHORE_WAIT(sem_clockwait,
		    (sem_t * semaphore, clockid_t clock, const struct timespec *until),
		    (semaphore, clock, until))

SHIM_EXPORT int pthread_cond_signal(pthread_cond_t *condition)
{
	static const struct call call = { "pthread_cond_signal", INTERFACE_PTHREAD, ROLE_WRAPPER };
	struct span span;

	if (gil_has_part(condition))
		return gil_signal(condition, CALL_SITE);
	if (span_enter(&span, &call, CALL_SITE))
		object_put(&span, EVENT_WAKES, object_of_condition(condition));
	int result = REAL(pthread_cond_signal)(condition);
	span_finish(&span);
	return result;
}

#ifdef __x86_64__
CURRENT_VERSION(pthread_cond_signal, "GLIBC_2.3.2");
CURRENT_VERSION(pthread_cond_broadcast, "GLIBC_2.3.2");
PASS_ON_FIRST_VERSION(pthread_cond_signal, (void *condition), (condition));
PASS_ON_FIRST_VERSION(pthread_cond_broadcast, (void *condition), (condition));
#endif
