#include "wrappers/pthread/thread_life.h"

#include "wrappers/gpu/devices.h"

#include <time.h>

/* glibc's cleanup handlers without the setjmp() of pthread_cleanup_push(), which we would record.
 */
extern void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*handler)(void *),
				  void *argument);
extern void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

struct thread_start {
	void *routine;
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

/* ---- Threads that are found running, such as those that libc starts */

enum {
	/* glibc allocates to give a later key a value, which a signal handler must not. */
	KEYS_IN_PLACE = 32
};

/* Its destructor tells of such a thread's end. */
static pthread_key_t end_key;
static bool has_end_key;

static void take_end_key(void)
{
	if (has_end_key || pthread_key_create(&end_key, end_thread))
		return;
	has_end_key = end_key < KEYS_IN_PLACE;
	if (!has_end_key)
		pthread_key_delete(end_key);
}
SHIM_HOOK(HOOK_PROCESS_START, take_end_key);

static void begin_found_thread(void)
{
	struct stream *stream = this_thread.stream;
	struct timespec used = { 0 };

	SYS(clock_gettime, CLOCK_THREAD_CPUTIME_ID, &used);

	struct found_thread_definition definition = {
		.stream = stream->id,
		.found = clock_ticks(),
		.cpu_nanoseconds = (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec,
	};
	if ((settings.interfaces & INTERFACE_PTHREAD) && !recording_paused()) {
		stream_put_word(stream, EVENT_BEGAN, 0, definition.found);
		definition_put(DEFINE_FOUND_THREAD, &definition, sizeof definition, NULL, 0);
	}
	if (has_end_key && !pthread_setspecific(end_key, stream))
		hooks_run(HOOK_THREAD_START);
}
SHIM_HOOK(HOOK_THREAD_FOUND, begin_found_thread);

static void end_found_thread(void)
{
	if (has_end_key)
		pthread_setspecific(end_key, NULL);
	end_thread(NULL);
}

/* ---- Threads that a wrapper starts */

struct stream *thread_prepare(struct span *span, void *routine, void *argument)
{
	bool recorded = span_recorded(span);
	struct stream *stream = stream_current() ? stream_new(STREAM_THREAD) : NULL;
	struct thread_start start = { routine, argument, recorded ? span->time : 0,
				      recorded ? span->stream->id : 0, this_thread.muted };

	if (!stream)
		return NULL;
	if (gpu_is_in_cuda_driver(routine))
		start.muted |= MUTED_IN_DRIVER;
	memcpy(stream->start_data, &start, sizeof start);
	span_put(span, EVENT_THREAD_CREATE, &stream->id, sizeof stream->id);
	return stream;
}

static struct thread_start begin_thread(struct stream *stream)
{
	struct thread_start start;

	memcpy(&start, stream->start_data, sizeof start);
	__atomic_store_n(&stream->thread_id, (uint32_t)SYS(gettid), __ATOMIC_RELAXED);

	uint64_t mask = signals_block();
	/* A signal handler may have run already, on a stream of its own. */
	if (this_thread.stream->id)
		end_found_thread();
	this_thread.stream = stream;
	signals_restore(mask);
	/* A thread that MPI_Init starts may carry out MPI-IO later. */
	this_thread.muted = start.muted & ~(uint32_t)(INTERFACE_IO | INTERFACE_STDIO);
	this_thread.muted_below = UINTPTR_MAX;
	if (start.muted & INTERFACE_MPI)
		definition_put(DEFINE_MPI_THREAD, &stream->id, sizeof stream->id, NULL, 0);
	else if (start.muted & INTERFACE_OPENCL)
		definition_put(DEFINE_GPU_THREAD, &stream->id, sizeof stream->id, NULL, 0);
	if (start.creator) {
		struct thread_definition definition = { stream->id, start.creator, pthread_self(),
							start.created, clock_ticks() };

		/* This gives even a thread with no events a location. */
		stream_put_word(stream, EVENT_BEGAN, 0, definition.started);
		definition_put(DEFINE_THREAD, &definition, sizeof definition, NULL, 0);
	}
	hooks_run(HOOK_THREAD_START);
	return start;
}

/* The cleanup also runs after pthread_exit() and cancellation. */
#define RUN_THREAD(name, type)                                                  \
	type name(void *stream)                                                 \
	{                                                                       \
		struct _pthread_cleanup_buffer cleanup;                         \
                                                                                \
		_pthread_cleanup_push(&cleanup, end_thread, NULL);              \
		struct thread_start start = begin_thread(stream);               \
		type result = ((type(*)(void *))start.routine)(start.argument); \
		_pthread_cleanup_pop(&cleanup, 1);                              \
		return result;                                                  \
	}

RUN_THREAD(thread_run, void *)
RUN_THREAD(thread_run_c11, int)

void thread_finish_join(struct span *span, pthread_t thread, bool joined)
{
	struct thread_join join = { thread, span->time };

	span_returned(span);
	if (span_recorded(span) && joined) {
		span_put(span, EVENT_THREAD_JOIN, &join, sizeof join);
		definition_put(DEFINE_THREAD_JOIN, &join, sizeof join, NULL, 0);
	}
	span_leave(span);
}
