/* A stream: the events of one thread or coroutine. Only that thread appends, but its signal
 * handlers may interrupt it anywhere and append too. */
#pragma once

#include "shim/announcement.h"
#include "shim/api.h"
#include "shim/buffers.h"
#include "shim/chunk.h"

#include <string.h>

/* A cursor holds the free words of the chunk, signed, above the address of the first in words. One
 * addition therefore both takes words and shows whether they were there. */
enum {
	CURSOR_ROOM_SHIFT = 45
};

enum {
	OPEN_CALL_COUNTS = 512
};

/* For wrappers/functions/contexts.c. */
struct suspension {
	uint64_t resumed; /* When the context last began to run. */
	uint32_t number;  /* Of the latest record's announcement, or 0. */
	uint64_t ticks;   /* What that record says. */
	uint64_t stored;  /* The stream's count just after it. */
};

struct stream {
	uint64_t cursor;
	uint32_t epoch; /* STREAM_NO_EPOCH sends every append to the slow path. */
	uint32_t id;    /* 0 in a forked child, to which the stream does not belong. */
	/* Words in the low half and events in the high, each counted once it is stored. While the
	 * words match those of the full chunks, no writer is in the middle of a record. */
	uint64_t stored;
	struct announcement announcement;
	struct call_counter *counters[COUNTER_PAGES];

	enum stream_kind kind;
	uint32_t thread_id;
	bool defined, stopped;
	struct chunk_header *chunk;
	uint32_t chunk_epoch; /* What `epoch` would be if there were no stream_watcher. */
	uint64_t chunk_count;
	uint32_t retired_words, retired_events;
	struct buffers buffers;
	struct ring *ring;
	struct depth_limit *depth_limit;
	uint32_t pause_number, paused_depth;
	struct suspension suspension;
	uint64_t start_data[4]; /* From the thread's creator to the thread. */
	struct stream *next;
	uint32_t open_calls[OPEN_CALL_COUNTS]; /* For wrappers/functions/open_calls.h. */
};

#define STREAM_NO_EPOCH UINT32_MAX

struct thread {
	struct stream *stream;  /* Never NULL: before its first event, one that has no room. */
	struct stream *guarded; /* Its stream, once another task runs with this same storage. */
	uint32_t muted;         /* Interfaces; see span_mute(). */
	int32_t until_patch;    /* Hooks that record nothing, until one's site is patched. */
	uintptr_t muted_below;  /* Stack address of the call that muted them. */
	bool in_new_context;    /* Its next stream is a coroutine's. */
	bool in_vfork_child;
	bool changing_chunk;
};

extern SHIM_THREAD_LOCAL struct thread this_thread SHIM_API(this_thread);

/* Takes `words` after the fast path could not. `taken` is the cursor that it got, or 0. Returns
 * NULL, having counted the loss, if recording has stopped. */
uint64_t *stream_reserve_slowly(struct stream *stream, size_t words, uint64_t time, uint64_t taken)
	SHIM_API(stream_reserve_slowly);

/* The same for a short record, which it also stores. */
void stream_put_word_slowly(struct stream *stream, unsigned kind, uint32_t argument, uint64_t time,
			    uint64_t taken) SHIM_API(stream_put_word_slowly);

/* If it is set as a process starts, every append takes the slow path, and it is called before each
 * short record. It may append records of its own. */
extern void (*stream_watcher)(struct stream *stream, unsigned kind, uint64_t time);

/* The kind that the watcher is given for the enter or leave of an instrumented function. */
#define WATCHED_FUNCTION WORD_UNWRITTEN

/* Appends a function's enter or leave. A watcher's time falls outside the function, so that a short
 * one is still throttled. */
void stream_put_function(struct stream *stream, unsigned kind, uint32_t point);

/* Pads what a failed stream_try_put_word() took, for a caller that starts again. */
void stream_give_back(struct stream *stream, uint64_t taken, size_t words);

/* The stream's counter for a throttled point, or NULL, having counted a loss. */
struct call_counter *stream_counter(struct stream *stream, unsigned page, unsigned index);

/* Unmaps what a stream that has ended holds. */
void stream_close(struct stream *stream);

SHIM_INLINE uint64_t *cursor_address(uint64_t cursor)
{
	return (uint64_t *)((cursor & ((UINT64_C(1) << CURSOR_ROOM_SHIFT) - 1)) * 8);
}

/* Advances the cursor in one instruction, and returns whether `*taken`, its old value, had room. */
SHIM_INLINE bool cursor_take(struct stream *stream, uint64_t words, uint64_t *taken)
{
	uint64_t step = words - (words << CURSOR_ROOM_SHIFT);

#if defined(__x86_64__)
	bool overdrawn;

	/* No lock prefix: only this thread's signal handlers compete. */
	__asm__ volatile("xaddq %0, %1"
			 : "+r"(step), "+m"(stream->cursor), "=@ccs"(overdrawn)
			 :
			 : "memory");
	*taken = step;
	return !overdrawn;
#else
	*taken = __atomic_fetch_add(&stream->cursor, step, __ATOMIC_RELAXED);
	signal_fence();
	return (int64_t)(*taken + step) >= 0;
#endif
}

SHIM_INLINE void stream_count_stored(struct stream *stream, uint64_t words, uint64_t events)
{
	/* If a signal handler's addition is lost here, the count only errs on the safe side. */
	signal_fence();
	stream->stored += words + (events << 32);
}

/* Fills the one word that was reserved at `slot`. */
SHIM_INLINE void stream_store_word(struct stream *stream, uint64_t *slot, uint64_t word)
{
	*slot = word;
	stream_count_stored(stream, 1, 1);
}

/* The fast path. On failure, pass `*taken` to stream_reserve_slowly(). */
SHIM_INLINE bool stream_try_reserve(struct stream *stream, size_t words, uint64_t time,
				    uint64_t *taken)
{
	uint32_t epoch = (uint32_t)(time >> 32);

	*taken = 0;
	/* The second look catches a signal handler that changed the epoch in between. */
	return likely(stream->epoch == epoch) && likely(cursor_take(stream, words, taken)) &&
	       likely(stream->epoch == epoch);
}

/* The whole fast path for a short record, whose `word` lacks only the time. On failure, pass
 * `*taken` to stream_put_word_slowly() or stream_give_back(). */
SHIM_INLINE bool stream_try_put_word(struct stream *stream, uint64_t word, uint64_t time,
				     uint64_t *taken)
{
	if (unlikely(!stream_try_reserve(stream, 1, time, taken)))
		return false;
	stream_store_word(stream, cursor_address(*taken), word | (uint32_t)time);
	return true;
}

SHIM_INLINE uint64_t *stream_reserve(struct stream *stream, size_t words, uint64_t time)
{
	uint64_t taken;

	if (likely(stream_try_reserve(stream, words, time, &taken)))
		return cursor_address(taken);
	return stream_reserve_slowly(stream, words, time, taken);
}

/* Fills the words that were reserved at `slot`. From then on, their chunk may be unmapped. */
SHIM_INLINE void stream_store(struct stream *stream, uint64_t *slot, unsigned kind,
			      uint32_t argument, const void *payload, size_t size, uint64_t time)
{
	memcpy(record_begin(slot, kind, argument, size), payload, size);
	record_commit(slot, kind, size, time);
	stream_count_stored(stream, record_words(kind, size), 1);
}

/* Appends a short record. */
SHIM_INLINE void stream_put_word(struct stream *stream, unsigned kind, uint32_t argument,
				 uint64_t time)
{
	uint64_t taken;

	if (kind_is_extended(kind)) {
		uint64_t *slot = stream_reserve(stream, record_words(kind, 0), time);

		if (likely(slot))
			stream_store(stream, slot, kind, argument, "", 0, time);
	} else if (unlikely(!stream_try_put_word(stream, word_make(kind, argument, 0), time,
						 &taken))) {
		stream_put_word_slowly(stream, kind, argument, time, taken);
	}
}

/* Appends a long record of at most RECORD_MAX_PAYLOAD bytes, padded with zeros to whole words. */
SHIM_INLINE void stream_put(struct stream *stream, unsigned kind, const void *payload, size_t size,
			    uint64_t time)
{
	uint64_t *slot = stream_reserve(stream, record_words(kind, size), time);

	if (likely(slot))
		stream_store(stream, slot, kind, 0, payload, size, time);
}

/* The same, as the stream's announcement. Returns its number, or 0. Not in signal handlers. */
SHIM_INLINE uint32_t stream_announce(struct stream *stream, unsigned kind, const void *payload,
				     size_t size, uint64_t time)
{
	uint64_t *slot = stream_reserve(stream, record_words(kind, size), time);

	if (unlikely(!slot))
		return 0;

	uint32_t number = (stream->announcement.number + 2) | 1;
	stream->announcement.record = slot;
	stream->announcement.number = number;
	stream_store(stream, slot, kind, 0, payload, size, time);
	return number;
}
