/* To take the GIL, a thread locks the first mutex, makes timed waits until it is free, and signals
 * with the second mutex locked too. To release it, it signals under the first mutex alone. If it
 * was asked to, it then waits with no time limit until another thread has taken over. */
#include "wrappers/python/gil.h"

#include "wrappers/waits/objects.h"

SHIM_THREAD_LOCAL enum gil_use gil_use;

static SHIM_THREAD_LOCAL struct {
	struct span span; /* It ends as the mutexes are unlocked. */
	uint8_t mutexes;
	bool is_open, is_waiter, ends_long_wait, has_taken;
} current;

/* The first mutex guards these. */
static unsigned waiters;
static uint64_t awaited_since; /* Or 0. */

static void forget_waiters(void)
{
	waiters = awaited_since = 0;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_waiters);

static void open_span(const struct call *call, unsigned kind, const void *site)
{
	current.is_open = true;
	span_enter(&current.span, call, site);
	object_put(&current.span, kind, interpreter.runtime);
}

int gil_lock_mutex(pthread_mutex_t *mutex)
{
	current.mutexes++;
	return REAL(pthread_mutex_lock)(mutex);
}

/* The stack at a release shows what kept the others waiting. */
int gil_unlock_mutex(pthread_mutex_t *mutex)
{
	int result = REAL(pthread_mutex_unlock)(mutex);

	if (--current.mutexes)
		return result;
	if (current.ends_long_wait)
		span_finish_with_stack(&current.span);
	else if (current.is_open)
		span_finish(&current.span);
	if (current.has_taken)
		gil_use = GIL_HELD;
	current.is_open = current.ends_long_wait = current.has_taken = false;
	return result;
}

static void note_taken(void)
{
	current.has_taken = true;
	waiters -= current.is_waiter;
	current.is_waiter = false;
	awaited_since = waiters ? clock_ticks() : 0;
}

int gil_signal(pthread_cond_t *condition, const void *site)
{
	static const struct call call = { CALL_GIL_RELEASE, INTERFACE_PTHREAD, ROLE_WRAPPER };

	if (current.mutexes > 1)
		note_taken();
	else
		gil_use = GIL_RELEASED;
	if (!current.has_taken && waiters && !current.is_open) {
		current.ends_long_wait = clock_ticks() - awaited_since > SPAN_LONG_TICKS;
		open_span(&call, EVENT_WAKES, site);
	}
	return REAL(pthread_cond_signal)(condition);
}

int gil_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *until,
	     const void *site)
{
	static const struct call call = { CALL_GIL_WAIT, INTERFACE_PTHREAD, ROLE_WRAPPER };

	if (!current.is_open)
		open_span(&call, EVENT_WAITS_FOR, site);
	if (!until)
		return REAL(pthread_cond_wait)(condition, mutex);
	if (!current.is_waiter && !waiters++)
		awaited_since = clock_ticks();
	current.is_waiter = true;
	return REAL(pthread_cond_timedwait)(condition, mutex, until);
}
