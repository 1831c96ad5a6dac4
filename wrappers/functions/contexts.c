/* Each context keeps its own stream, whichever thread resumes it. One that has none yet gets one
 * at its first event.
 *
 * A thread's time is recorded once. A coroutine's stream leaves out the time that it was suspended,
 * and the thread's own stream the time that coroutines with streams ran in its place. */
#include "shim/format/pthread.h"
#include "shim/shim.h"

#include <ucontext.h>

struct parked {
	struct stream *stream;
	bool in_new_context;
	uint64_t time;
};

/* The thread's own context while it is parked, and the ticks that it has lent since. */
static SHIM_THREAD_LOCAL struct parked home;
static SHIM_THREAD_LOCAL uint64_t lent;

static bool is_coroutine(const struct stream *stream)
{
	return stream->id && stream->kind == STREAM_COROUTINE;
}

static void stop_running(const struct stream *stream, uint64_t time)
{
	if (is_coroutine(stream))
		lent += time - stream->suspension.resumed;
}

/* Suspensions with no event between them share a record, so switching alone writes nothing. */
static void begin_suspension(struct stream *stream, uint64_t time)
{
	struct suspension *suspension = &stream->suspension;
	struct thread_suspension record = { 0 };

	if (suspension->number && suspension->stored == stream->stored)
		return;
	suspension->number = recording_paused() ? 0
						: stream_announce(stream, EVENT_SUSPENSION, &record,
								  sizeof record, time);
	suspension->stored = stream->stored;
	suspension->ticks = 0;
}

static void end_suspension(struct parked parked, uint64_t time)
{
	struct stream *stream = parked.stream;
	struct suspension *suspension = &stream->suspension;
	uint64_t ticks = time - parked.time;

	if (!is_coroutine(stream)) {
		ticks = lent < ticks ? lent : ticks;
		home.stream = NULL;
	}
	suspension->resumed = time;
	suspension->ticks += ticks;
	if (suspension->number)
		announcement_amend(&stream->announcement, suspension->number, 0, &suspension->ticks,
				   sizeof suspension->ticks);
}

/* Not inlined: the context may wake on another thread, with other thread-local storage. */
static __attribute__((noinline)) struct parked park(void)
{
	if (!this_thread.in_new_context)
		stream_current();

	struct parked parked = { this_thread.stream, this_thread.in_new_context, clock_ticks() };

	stop_running(parked.stream, parked.time);
	if (parked.stream->id)
		begin_suspension(parked.stream, parked.time);
	if (!parked.in_new_context) {
		home = parked;
		lent = 0;
	}
	this_thread.in_new_context = true;
	signal_fence();
	stream_detach();
	return parked;
}

static __attribute__((noinline)) void resume(struct parked parked)
{
	struct stream *left = this_thread.stream;
	uint64_t time = clock_ticks();

	stop_running(left, time);
	if (parked.stream->id)
		end_suspension(parked, time);
	this_thread.stream = parked.stream;
	signal_fence();
	this_thread.in_new_context = parked.in_new_context;
	/* The last context did not park, so it has returned or been abandoned by setcontext(). */
	if (is_coroutine(left)) {
		struct thread_suspension until_reused = { UINT64_MAX };

		stream_put_word(left, EVENT_ENDED, 0, time);
		stream_put(left, EVENT_SUSPENSION, &until_reused, sizeof until_reused, time);
		stream_recycle(left);
	}
}

SHIM_EXPORT int swapcontext(ucontext_t *from, const ucontext_t *to)
{
	struct parked parked = park();
	int result = REAL(swapcontext)(from, to);

	resume(parked);
	return result;
}

/* The process may end in a coroutine. Unless another thread has resumed it, the record is intact.
 */
static void settle_home(void)
{
	uint64_t time = clock_ticks();

	if (!home.stream || !home.stream->id || home.stream->suspension.resumed > home.time)
		return;
	stop_running(this_thread.stream, time);
	end_suspension(home, time);
}
SHIM_HOOK(HOOK_PROCESS_END, settle_home);
