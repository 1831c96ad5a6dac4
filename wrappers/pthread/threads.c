/* The calls that create, join, end and name threads. */
#include "wrappers/newer/libc.h"
#include "wrappers/pthread/thread_life.h"

#define CALL(name, role) static const struct call call = { #name, INTERFACE_PTHREAD, role }

SHIM_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			       void *(*routine)(void *), void *argument)
{
	CALL(pthread_create, ROLE_THREAD_CREATE);
	struct span span;

	span_enter(&span, &call, CALL_SITE);

	struct stream *stream = thread_prepare(&span, routine, argument);
	int error = stream ? REAL(pthread_create)(thread, attributes, thread_run, stream)
			   : REAL(pthread_create)(thread, attributes, routine, argument);
	if (error && stream)
		stream_discard(stream);
	span_finish_with_stack(&span);
	return error;
}

#define WRAP_JOIN(name, parameters, arguments)             \
	SHIM_EXPORT int name parameters                    \
	{                                                  \
		CALL(name, ROLE_THREAD_WAIT);              \
		struct span span;                          \
                                                           \
		span_enter(&span, &call, CALL_SITE);       \
		int error = REAL(name) arguments;          \
		thread_finish_join(&span, thread, !error); \
		return error;                              \
	}

WRAP_JOIN(pthread_join, (pthread_t thread, void **result), (thread, result))
WRAP_JOIN(pthread_tryjoin_np, (pthread_t thread, void **result), (thread, result))
WRAP_JOIN(pthread_timedjoin_np, (pthread_t thread, void **result, const struct timespec *until),
	  (thread, result, until))
WRAP_JOIN(pthread_clockjoin_np,
	  (pthread_t thread, void **result, clockid_t clock, const struct timespec *until),
	  (thread, result, clock, until))

WRAP_PLAIN(INTERFACE_PTHREAD, ROLE_WRAPPER, int, pthread_detach, (pthread_t thread), (thread))
WRAP_PLAIN(INTERFACE_PTHREAD, ROLE_WRAPPER, int, pthread_cancel, (pthread_t thread), (thread))

SHIM_EXPORT void pthread_exit(void *result)
{
	CALL(pthread_exit, ROLE_WRAPPER);
	struct span span;

	span_enter(&span, &call, CALL_SITE);
	span_finish(&span);
	REAL(pthread_exit)(result);
	__builtin_unreachable();
}

SHIM_EXPORT int pthread_setname_np(pthread_t thread, const char *name)
{
	int error = REAL(pthread_setname_np)(thread, name);

	if (error || process_mode() != PROCESS_TRACED)
		return error;
	if (pthread_equal(thread, pthread_self())) {
		stream_set_name(name);
	} else {
		struct thread_name_definition definition = { { thread, clock_ticks() } };

		strncpy(definition.name, name, sizeof definition.name - 1);
		definition_put(DEFINE_THREAD_NAME, &definition, sizeof definition, NULL, 0);
	}
	return 0;
}
