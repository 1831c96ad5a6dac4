/* A span: one wrapped call, as its wrapper records it.
 *
 *	static const struct call call = { "fsync", INTERFACE_IO, ROLE_FILE_IO };
 *	struct span span;
 *
 *	span_enter(&span, &call, CALL_SITE);
 *	span_put(&span, EVENT_BEFORE, &before, sizeof before);
 *	int result = REAL(fsync)(fd);
 *	span_returned(&span);
 *	span_put(&span, EVENT_AFTER, &after, sizeof after);
 *	span_leave(&span);
 *
 * Every function here may be called whether or not the span is recorded, keeps errno, and is safe
 * in signal handlers unless it says otherwise. A span that is never left (longjmp, cancellation) is
 * closed by the converter.
 */
#pragma once

#include "shim/points.h"
#include "shim/process.h"
#include "shim/stream.h"

enum span_state {
	SPAN_OFF, /* Untraced, paused, skipped or muted. */
	SPAN_RECORDED,
	SPAN_COUNTED, /* Throttled: only for a call with CALL_MAY_THROTTLE. */
};

struct span {
	struct stream *stream;
	const struct point *point;
	uint64_t time; /* Of the enter, and after span_returned() of the leave. */
	enum span_state state;
	uint32_t announcement; /* Its number, or 0. */
};

struct span span_enter_slowly(const struct call *call, const void *site, uintptr_t frame,
			      uint64_t taken) SHIM_API(span_enter_slowly);

/* Returns whether the span is recorded. */
SHIM_INLINE bool span_enter(struct span *span, const struct call *call, const void *site)
{
	const struct point *point = point_find(call, site);
	struct stream *stream = this_thread.stream;
	uint64_t taken = 0;

	if (likely(point && !(this_thread.muted & call->interface))) {
		uint64_t word = point->enter_word;

		if (likely(word)) {
			uint64_t time = clock_counter();

			if (likely(stream_try_put_word(stream, word, time, &taken))) {
				*span = (struct span){ stream, point, time, SPAN_RECORDED };
				return true;
			}
		} else if ((call->flags & CALL_MAY_THROTTLE) &&
			   point->fast_treatment == POINT_COUNTED &&
			   stream->counters[point->counter_page]) {
			*span = (struct span){ stream, point, 0, SPAN_COUNTED };
			return false;
		}
	}
	*span = span_enter_slowly(call, site, (uintptr_t)__builtin_dwarf_cfa(), taken);
	return span->state == SPAN_RECORDED;
}

/* For a call that may turn out shorter than a reading of the clock, so that one reading serves for
 * both its ends. If this gives a point, the wrapper may try the call first, and then use
 * span_enter_at() and leave out span_returned(). */
SHIM_INLINE const struct point *span_recorded_point(const struct call *call, const void *site)
{
	const struct point *point = point_find(call, site);

	return point && point->enter_word && this_thread.stream->id &&
			       !(this_thread.muted & call->interface)
		       ? point
		       : NULL;
}

SHIM_INLINE void span_enter_at(struct span *span, const struct point *point)
{
	*span = (struct span){ this_thread.stream, point, clock_counter(), SPAN_RECORDED };
	stream_put_word(span->stream, EVENT_ENTER, point->id, span->time);
}

SHIM_INLINE bool span_recorded(const struct span *span)
{
	return likely(span->state == SPAN_RECORDED);
}

/* Records a counted span after all, as entered at `since`: the poll bore fruit, or the lock is
 * taken. Other spans stay as they are. */
SHIM_INLINE void span_keep(struct span *span, uint64_t since)
{
	if (span->state != SPAN_COUNTED)
		return;
	span->state = SPAN_RECORDED;
	span->time = since;
	stream_put_word(span->stream, EVENT_ENTER, span->point->id, since);
}

/* Appends a long record at the span's time. */
SHIM_INLINE void span_put(struct span *span, unsigned kind, const void *payload, size_t size)
{
	if (span_recorded(span))
		stream_put(span->stream, kind, payload, size, span->time);
}

/* The same for the one record of a span that span_amend() can change. Not in signal handlers. */
SHIM_INLINE void span_announce(struct span *span, unsigned kind, const void *payload, size_t size)
{
	if (span_recorded(span))
		span->announcement = stream_announce(span->stream, kind, payload, size, span->time);
}

/* Overwrites part of that record's payload, if the span has one. */
SHIM_INLINE void span_amend(struct span *span, size_t offset, const void *bytes, size_t size)
{
	if (span->announcement)
		announcement_amend(&span->stream->announcement, span->announcement, offset, bytes,
				   size);
}

/* Appends a short record at the span's time. */
SHIM_INLINE void span_put_word(struct span *span, unsigned kind, uint32_t argument)
{
	if (span_recorded(span))
		stream_put_word(span->stream, kind, argument, span->time);
}

enum {
	/* About 0.2 ms, of which taking a stack costs under a hundredth. */
	SPAN_LONG_TICKS = 500000
};

/* If it is set, it is called as each call returns that took longer than that. */
extern void (*span_long_call_watcher)(struct stream *stream, uint64_t time);
void span_report_long_call(struct stream *stream, uint64_t time) SHIM_API(span_report_long_call);

/* Reads the clock, as soon as the real call is back. */
SHIM_INLINE void span_returned(struct span *span)
{
	if (!span_recorded(span))
		return;

	uint64_t entered = span->time;
	span->time = clock_ticks();
	if (unlikely(span->time - entered > SPAN_LONG_TICKS))
		span_report_long_call(span->stream, span->time);
}

SHIM_INLINE void span_leave(struct span *span)
{
	if (span_recorded(span)) {
		if (span->announcement)
			announcement_finish(&span->stream->announcement, span->announcement);
		stream_put_word(span->stream, EVENT_LEAVE, span->point->id, span->time);
	} else if (span->state == SPAN_COUNTED) {
		struct call_counter *page = span->stream->counters[span->point->counter_page];

		if (likely(page))
			page[span->point->counter_index].entered++;
	}
}

/* For a call that records nothing after it returns. */
SHIM_INLINE void span_finish(struct span *span)
{
	span_returned(span);
	span_leave(span);
}

/* The same for a call that is rare, and mostly made by a library on the program's behalf. */
SHIM_INLINE void span_finish_with_stack(struct span *span)
{
	span->time -= span_recorded(span) ? SPAN_LONG_TICKS : 0;
	span_finish(span);
}

/* For span_mute(), around work that is the tracer's own: --heap leaves it out too. */
#define MUTE_ALL UINT32_MAX

struct mute {
	uint32_t interfaces;
	uintptr_t below;
};

/* Until span_unmute(), calls of `interfaces` that are made beneath the calling wrapper are not
 * recorded, nor ever in threads that are created there. It ends by itself if an exception or a
 * jump leaves the wrapper. */
#define span_mute(interfaces) span_mute_at(interfaces, CALL_FRAME)

SHIM_INLINE struct mute span_mute_at(uint32_t interfaces, uintptr_t frame)
{
	struct mute earlier = { this_thread.muted, this_thread.muted_below };

	if (!earlier.interfaces)
		this_thread.muted_below = frame;
	signal_fence();
	this_thread.muted |= interfaces;
	return earlier;
}

SHIM_INLINE void span_unmute(struct mute earlier)
{
	this_thread.muted = earlier.interfaces;
	signal_fence();
	this_thread.muted_below = earlier.below;
}

/* Whether the calling wrapper is beneath one that muted `interface`. */
#define span_muted(interface) span_muted_at(interface, CALL_FRAME)

SHIM_INLINE bool span_muted_at(uint32_t interface, uintptr_t frame)
{
	return (this_thread.muted & interface) && frame < this_thread.muted_below;
}

/* A wrapper that records only the call. `parameters` and `arguments` are in brackets. */
#define WRAP_PLAIN(interface, role, type, name, parameters, arguments)      \
	SHIM_EXPORT type name parameters                                    \
	{                                                                   \
		static const struct call call = { #name, interface, role }; \
		struct span span;                                           \
                                                                            \
		span_enter(&span, &call, CALL_SITE);                        \
		type result = REAL(name) arguments;                         \
		span_finish(&span);                                         \
		return result;                                              \
	}
