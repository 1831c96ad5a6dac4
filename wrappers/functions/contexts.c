/* Each context keeps its own stream, whichever thread resumes it. One that has none yet gets one
 * at its first event. */
#include "shim/shim.h"

#include <ucontext.h>

struct parked {
	struct stream *stream;
	bool in_new_context;
};

/* Not inlined: the context may wake on another thread, with other thread-local storage. */
static __attribute__((noinline)) struct parked park(void)
{
	struct parked parked = { this_thread.stream, this_thread.in_new_context };

	this_thread.in_new_context = true;
	signal_fence();
	stream_detach();
	return parked;
}

static __attribute__((noinline)) void resume(struct parked parked)
{
	struct stream *left = this_thread.stream;

	this_thread.stream = parked.stream;
	signal_fence();
	this_thread.in_new_context = parked.in_new_context;
	/* The last context did not park, so it has returned or been abandoned by setcontext(). */
	if (left->id && left->kind == STREAM_COROUTINE) {
		stream_put_word(left, EVENT_ENDED, 0, clock_ticks());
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
