/* The life of a thread. */
#include "shim/format/pthread.h"
#include "shim/shim.h"

#include <pthread.h>

#define CALL(name, role) static const struct call call = { #name, INTERFACE_PTHREAD, role }

/* glibc's cleanup handlers without the setjmp() of pthread_cleanup_push(), which we would record.
 */
extern void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*handler)(void *),
				  void *argument);
extern void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

struct thread_start {
	void *(*routine)(void *);
	void *argument;
	uint64_t created;
	uint32_t creator; /* 0 if the creation was not recorded. */
	uint32_t muted;
};
_Static_assert(sizeof(struct thread_start) <= sizeof(((struct stream *)0)->start_data),
	       "the new thread's stream carries this to it");

static void end_thread(void *unused)
{
	struct stream *stream = this_thread.stream;

	hooks_run(HOOK_THREAD_END);
	if (stream->chunk)
		stream_put_word(stream, EVENT_ENDED, 0, clock_ticks());
}

static void begin_thread(struct stream *stream, const struct thread_start *start)
{
	/* A signal handler may have run already, on a stream of its own. */
	this_thread.stream = stream;
	this_thread.muted = start->muted;
	this_thread.muted_below = UINTPTR_MAX;
	__atomic_store_n(&stream->thread_id, (uint32_t)SYS(gettid), __ATOMIC_RELAXED);
	if (start->creator) {
		struct thread_definition definition = { stream->id, start->creator, pthread_self(),
							start->created, clock_ticks() };

		/* This gives even a thread with no events a location. */
		stream_put_word(stream, EVENT_BEGAN, 0, definition.started);
		definition_put(DEFINE_THREAD, &definition, sizeof definition, NULL, 0);
	}
	hooks_run(HOOK_THREAD_START);
}

static void *run_thread(void *stream)
{
	struct thread_start start;
	struct _pthread_cleanup_buffer cleanup;

	memcpy(&start, ((struct stream *)stream)->start_data, sizeof start);
	/* Also runs after pthread_exit() and cancellation. */
	_pthread_cleanup_push(&cleanup, end_thread, NULL);
	begin_thread(stream, &start);
	void *result = start.routine(start.argument);
	_pthread_cleanup_pop(&cleanup, 1);
	return result;
}

SHIM_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			       void *(*routine)(void *), void *argument)
{
	CALL(pthread_create, ROLE_THREAD_CREATE);
	struct span span;
	bool recorded = span_enter(&span, &call, CALL_SITE);
	struct stream *stream = stream_current() ? stream_new(STREAM_THREAD) : NULL;
	int error;

	if (stream) {
		struct thread_start start = { routine, argument, recorded ? span.time : 0,
					      recorded ? span.stream->id : 0, this_thread.muted };

		memcpy(stream->start_data, &start, sizeof start);
		span_put(&span, EVENT_THREAD_CREATE, &stream->id, sizeof stream->id);
		if ((error = REAL(pthread_create)(thread, attributes, run_thread, stream)))
			stream_discard(stream);
	} else {
		error = REAL(pthread_create)(thread, attributes, routine, argument);
	}
	span_finish(&span);
	return error;
}

static int finish_join(struct span *span, pthread_t thread, int error)
{
	if (span_recorded(span) && !error) {
		struct thread_join join = { thread, span->time };

		span_returned(span);
		span_put(span, EVENT_THREAD_JOIN, &join, sizeof join);
		definition_put(DEFINE_THREAD_JOIN, &join, sizeof join, NULL, 0);
	} else {
		span_returned(span);
	}
	span_leave(span);
	return error;
}

#define WRAP_JOIN(name, parameters, arguments)                           \
	SHIM_EXPORT int name parameters                                  \
	{                                                                \
		CALL(name, ROLE_THREAD_WAIT);                            \
		struct span span;                                        \
                                                                         \
		span_enter(&span, &call, CALL_SITE);                     \
		return finish_join(&span, thread, REAL(name) arguments); \
	}

WRAP_JOIN(pthread_join, (pthread_t thread, void **result), (thread, result))
WRAP_JOIN(pthread_tryjoin_np, (pthread_t thread, void **result), (thread, result))
WRAP_JOIN(pthread_timedjoin_np, (pthread_t thread, void **result, const struct timespec *until),
	  (thread, result, until))
#if __GLIBC_PREREQ(2, 31)
WRAP_JOIN(pthread_clockjoin_np,
	  (pthread_t thread, void **result, clockid_t clock, const struct timespec *until),
	  (thread, result, clock, until))
#endif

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
