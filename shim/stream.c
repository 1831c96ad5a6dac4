#include "shim/stream.h"

#include "shim/chunk.h"
#include "shim/definitions.h"
#include "shim/depth_limit.h"
#include "shim/process.h"
#include "shim/ring.h"
#include "shim/spool.h"
#include "shim/sys.h"
#include "shim/throttle.h"

/* `make test-chunks` sets it, to find whatever depends on a chunk staying mapped. */
#ifndef CHUNK_PER_RECORD
#define CHUNK_PER_RECORD false
#endif

void (*stream_watcher)(struct stream *stream, unsigned kind, uint64_t time);

static int64_t cursor_room(uint64_t cursor)
{
	return (int64_t)cursor >> CURSOR_ROOM_SHIFT;
}

static void pad(struct stream *stream, uint64_t cursor, size_t words)
{
	for (int64_t i = 0; i < cursor_room(cursor) && (size_t)i < words; i++) {
		cursor_address(cursor)[i] = word_make(WORD_PADDING, 0, 0);
		stream_count_stored(stream, 1, 0);
	}
}

void stream_give_back(struct stream *stream, uint64_t taken, size_t words)
{
	if (stream->id)
		pad(stream, taken, words);
}

static bool define(struct stream *stream)
{
	struct stream_definition definition = { stream->id, stream->kind, stream->thread_id };

	if (!stream->defined)
		stream->defined =
			definition_put(DEFINE_STREAM, &definition, sizeof definition, NULL, 0);
	return stream->defined;
}

static void set_epoch(struct stream *stream, uint32_t epoch)
{
	stream->chunk_epoch = epoch;
	stream->epoch = stream_watcher ? STREAM_NO_EPOCH : epoch;
}

/* Most threads record little, so their first chunks are small. One large chunk then costs less than
 * two buffers and an area would, so only a thread that fills that too goes on to pack. */
enum {
	SMALL_CHUNKS = 4,
	PLAIN_CHUNKS = SMALL_CHUNKS + 1,
};

static uint32_t next_chunk_size(const struct stream *stream)
{
	return stream->chunk_count < SMALL_CHUNKS ? SPOOL_UNIT << 2 * stream->chunk_count
						  : CHUNK_MAX_SIZE;
}

/* Reading the chunk back costs a tenth of what filling it did, so the counts answer if they can. */
static struct chunk_contents check_liveness(struct stream *stream, const struct chunk_header *chunk)
{
	uint32_t events = (uint32_t)(stream->stored >> 32) - stream->retired_events;

	stream->retired_events += events;
	stream->retired_words += (chunk->size - sizeof *chunk) / 8;
	if ((uint32_t)stream->stored == stream->retired_words)
		return (struct chunk_contents){ .events = events, .settled = true };
	return chunk_count_records(chunk);
}

/* Returns whether the chunk is settled. A buffer is left for buffers_exchange(). */
static bool retire_chunk(struct stream *stream)
{
	struct chunk_header *chunk = stream->chunk;

	pad(stream, stream->cursor, SIZE_MAX);
	stream->cursor = 0;
	stream->chunk = NULL;

	struct chunk_contents contents = check_liveness(stream, chunk);
	throttle_observe(chunk, contents.events);
	if (chunk->kind == CHUNK_BUFFER)
		return contents.settled;
	if (stream->ring)
		ring_retire(stream->ring, chunk);
	else if (contents.settled)
		announcement_release_chunk(&stream->announcement, chunk);
	else
		spool_rest(chunk);
	return contents.settled;
}

/* Such a record takes 4 KiB and some system calls, so a process that has made more than most tests
 * ever do goes back to whole chunks. A ring reuses its chunks, so the stream's count matters too.
 */
static bool wants_one_record_chunk(const struct stream *stream)
{
	const unsigned most = 10000;

	return CHUNK_PER_RECORD && spool_header->chunk_count < most && stream->chunk_count < most;
}

/* Pads all but the last `words` of the chunk. */
static void leave_room_for(struct stream *stream, size_t words)
{
	size_t spare = (size_t)cursor_room(stream->cursor) - words;
	uint64_t taken;

	cursor_take(stream, spare, &taken);
	pad(stream, taken, spare);
}

/* Leaves the stream with room for `words` at `time`, or stopped. */
static void change_chunk(struct stream *stream, size_t words, uint64_t time)
{
	bool one_record = wants_one_record_chunk(stream);
	struct chunk_header header = {
		.size = one_record ? SPOOL_UNIT : next_chunk_size(stream),
		.kind = CHUNK_EVENTS,
		.stream = stream->id,
		.sequence = stream->chunk_count++,
		.epoch = (uint32_t)(time >> 32),
	};
	size_t least = sizeof header + 8 * words, written = 0;
	struct chunk_header *buffer =
		stream->chunk && stream->chunk->kind == CHUNK_BUFFER ? stream->chunk : NULL;
	bool settled = stream->chunk && retire_chunk(stream);

	if (header.sequence)
		spool_note_clock();
	if (!define(stream))
		stream->chunk = NULL;
	else if (settings.ring_size)
		stream->chunk = ring_take(&stream->ring, &stream->announcement, header, least, time,
					  &written);
	else if (header.sequence >= PLAIN_CHUNKS && !one_record)
		stream->chunk = buffers_exchange(&stream->buffers, &stream->announcement, buffer,
						 settled, header, least);
	else
		stream->chunk = spool_take(header, least);
	if (!stream->chunk) {
		stream->stopped = true;
		stream->cursor = 0;
		set_epoch(stream, STREAM_NO_EPOCH);
		return;
	}

	stream_count_stored(stream, written, 0);

	uint64_t room = (stream->chunk->size - sizeof header) / 8 - written;
	stream->cursor = room << CURSOR_ROOM_SHIFT | ((uintptr_t)(stream->chunk + 1) / 8 + written);
	if (one_record)
		leave_room_for(stream, words);
	set_epoch(stream, header.epoch);
}

/* With signals blocked. */
static uint64_t *reserve(struct stream *stream, size_t words, uint64_t time)
{
	uint32_t epoch = (uint32_t)(time >> 32);
	uint64_t taken;

	if (cursor_room(stream->cursor) < (int64_t)(words + (epoch != stream->chunk_epoch))) {
		change_chunk(stream, words, time);
	} else if (epoch != stream->chunk_epoch) {
		cursor_take(stream, 1, &taken);
		*cursor_address(taken) = word_make(WORD_EPOCH, 0, epoch);
		stream_count_stored(stream, 1, 0);
		set_epoch(stream, epoch);
		spool_note_clock();
	}
	return !stream->stopped && cursor_take(stream, words, &taken) ? cursor_address(taken)
								      : NULL;
}

/* What the fast path would have done. */
static bool reserve_watched(struct stream *stream, size_t words, uint64_t time, uint64_t *taken)
{
	uint32_t epoch = (uint32_t)(time >> 32);

	return stream->chunk && stream->chunk_epoch == epoch && cursor_take(stream, words, taken) &&
	       stream->chunk_epoch == epoch;
}

uint64_t *stream_reserve_slowly(struct stream *stream, size_t words, uint64_t time, uint64_t taken)
{
	uint64_t *slot = NULL;

	/* In a forked child, the call that this would end was begun in the parent. */
	if (!stream->id)
		return NULL;
	if (stream_watcher && reserve_watched(stream, words, time, &taken))
		return cursor_address(taken);
	pad(stream, taken, words);
	if (!stream->stopped && !this_thread.changing_chunk) {
		uint64_t mask = signals_block();

		this_thread.changing_chunk = true;
		slot = reserve(stream, words, time);
		this_thread.changing_chunk = false;
		signals_restore(mask);
	}
	if (!slot)
		spool_count_loss(1);
	return slot;
}

static void store_word(struct stream *stream, unsigned kind, uint32_t argument, uint64_t time,
		       uint64_t taken)
{
	uint64_t *slot = stream_reserve_slowly(stream, 1, time, taken);

	if (slot)
		stream_store_word(stream, slot, word_make(kind, argument, (uint32_t)time));
}

void stream_put_word_slowly(struct stream *stream, unsigned kind, uint32_t argument, uint64_t time,
			    uint64_t taken)
{
	if (stream_watcher && stream->id)
		stream_watcher(stream, kind, time);
	store_word(stream, kind, argument, time, taken);
}

static void put_watched_function(struct stream *stream, unsigned kind, uint32_t point)
{
	uint64_t time = clock_ticks();

	stream_watcher(stream, WATCHED_FUNCTION, time);
	store_word(stream, kind, point, kind == EVENT_ENTER ? clock_ticks() : time, 0);
}

void stream_put_function(struct stream *stream, unsigned kind, uint32_t point)
{
	if (stream_watcher)
		put_watched_function(stream, kind, point);
	else
		stream_put_word(stream, kind, point, clock_ticks());
}

struct call_counter *stream_counter(struct stream *stream, unsigned page, unsigned index)
{
	if (!stream->counters[page] && !spool_has_stopped()) {
		struct chunk_header header = { .size = SPOOL_UNIT,
					       .kind = CHUNK_COUNTERS,
					       .stream = stream->id,
					       .sequence = page };
		struct chunk_header *chunk;

		process_lock();
		if (!stream->counters[page] && define(stream) &&
		    (chunk = spool_take(header, SPOOL_UNIT)))
			stream->counters[page] = (struct call_counter *)(chunk + 1);
		process_unlock();
	}
	if (stream->counters[page])
		return &stream->counters[page][index];
	spool_count_loss(1);
	return NULL;
}

void stream_close(struct stream *stream)
{
	if (stream->chunk) {
		throttle_observe(stream->chunk,
				 (uint32_t)(stream->stored >> 32) - stream->retired_events);
		spool_release(stream->chunk);
	}
	for (size_t page = 0; page < COUNTER_PAGES; page++)
		if (stream->counters[page])
			spool_release((struct chunk_header *)stream->counters[page] - 1);
	announcement_close(&stream->announcement);
	buffers_close(&stream->buffers);
	ring_free(stream->ring);
	depth_limit_free(stream->depth_limit);
}
