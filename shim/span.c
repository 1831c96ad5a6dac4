#include "shim/span.h"

#include "shim/gate.h"

void (*span_long_call_watcher)(struct stream *stream, uint64_t time);

void span_report_long_call(struct stream *stream, uint64_t time)
{
	if (span_long_call_watcher)
		span_long_call_watcher(stream, time);
}

struct span span_enter_slowly(const struct call *call, const void *site, uintptr_t frame,
			      uint64_t taken)
{
	struct span span = { .state = SPAN_OFF };

	stream_give_back(this_thread.stream, taken, 1);
	if (this_thread.muted) {
		if (frame >= this_thread.muted_below)
			this_thread.muted = 0; /* The call that muted them is gone. */
		else if (this_thread.muted & call->interface)
			return span;
	}
	if (!(span.stream = gate_pass()) || !(settings.interfaces & call->interface) ||
	    recording_paused() || !(span.point = point_of_call(call, site)))
		return span;

	span.state = SPAN_COUNTED;
	if (__atomic_load_n(&span.point->treatment, __ATOMIC_ACQUIRE) != POINT_COUNTED)
		span_keep(&span, clock_ticks());
	else if (!stream_counter(span.stream, span.point->counter_page, span.point->counter_index))
		span.state = SPAN_OFF;
	return span;
}
