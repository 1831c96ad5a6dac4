#include "shim/ring.h"

#include "shim/chunk.h"
#include "shim/memory.h"
#include "shim/process.h"
#include "shim/spool.h"

#include <string.h>

enum {
	DEEPEST_STACK = 512,
	CHUNKS_PER_RING = 8, /* Or more, in a large ring. One of them is always being refilled. */
	GROWING_CHUNKS = 8,  /* The small ones that a stream starts with. */
};

struct ring {
	uint32_t stack[DEEPEST_STACK + 1]; /* Points; the outermost, if there are more. */
	size_t depth;
	uint64_t bytes;
	size_t first, count, capacity;
	struct chunk_header *retired[]; /* A queue. */
};

static uint32_t chunk_size(void)
{
	uint64_t size = settings.ring_size / CHUNKS_PER_RING & -spool_page_size();

	return size > CHUNK_MAX_SIZE ? CHUNK_MAX_SIZE : (uint32_t)(size ?: spool_page_size());
}

static size_t memory_size(size_t capacity)
{
	return sizeof(struct ring) + capacity * sizeof(struct chunk_header *);
}

static struct chunk_header *pop_oldest(struct ring *ring)
{
	struct chunk_header *chunk = ring->retired[ring->first];

	ring->first = (ring->first + 1) % ring->capacity;
	ring->count--;
	ring->bytes -= chunk->size;
	return chunk;
}

static void follow_calls(struct ring *ring, const struct chunk_header *chunk)
{
	FOR_EACH_RECORD(word, chunk)
	{
		unsigned kind = word_kind(*word);
		uint32_t point = word_argument(*word);

		if (kind == EVENT_ENTER) {
			if (ring->depth < DEEPEST_STACK)
				ring->stack[ring->depth] = point;
			ring->depth++;
		} else if (kind == EVENT_LEAVE && ring->depth > DEEPEST_STACK) {
			ring->depth--;
		} else if (kind == EVENT_LEAVE) {
			size_t match = ring->depth;

			while (match && ring->stack[match - 1] != point)
				match--;
			if (match)
				ring->depth = match - 1;
		} else if (kind == EVENT_ENDED) {
			ring->depth = 0;
		}
	}
}

void ring_retire(struct ring *ring, struct chunk_header *chunk)
{
	follow_calls(ring, chunk);
	ring->retired[(ring->first + ring->count++) % ring->capacity] = chunk;
	ring->bytes += chunk->size;
	spool_rest(chunk);
}

/* Drops old chunks until one more fits, and returns one that can serve again, if there is one. */
static struct chunk_header *make_room(struct ring *ring, struct announcement *announcement,
				      size_t least)
{
	while (ring->count > 1 &&
	       (ring->bytes + chunk_size() > settings.ring_size || ring->count == ring->capacity)) {
		bool newest_size =
			ring->retired[ring->first]->size >=
			ring->retired[(ring->first + ring->count - 1) % ring->capacity]->size;
		struct chunk_header *chunk = pop_oldest(ring);
		bool settled = announcement_leave_chunk(announcement, chunk) &&
			       chunk_count_records(chunk).settled;

		if (settled && newest_size && chunk->size >= least)
			return chunk;
		chunk->kind = CHUNK_DROPPED;
		if (settled)
			spool_release(chunk);
	}
	return NULL;
}

struct chunk_header *ring_take(struct ring **own_ring, struct announcement *announcement,
			       struct chunk_header header, size_t least, uint64_t time,
			       size_t *written)
{
	if (!*own_ring) {
		size_t capacity = settings.ring_size / chunk_size() + GROWING_CHUNKS;

		if (!(*own_ring = memory_map(memory_size(capacity))))
			return NULL;
		(*own_ring)->capacity = capacity;
	}

	struct ring *ring = *own_ring;
	size_t depth = ring->depth < DEEPEST_STACK ? ring->depth : DEEPEST_STACK;
	size_t size = (depth + 1) * sizeof *ring->stack;

	*written = record_words(EVENT_STACK, size);
	least += 8 * *written;
	if (header.size > chunk_size())
		header.size = chunk_size();

	struct chunk_header *chunk = make_room(ring, announcement, least);
	if (chunk ? !spool_reuse(chunk, header) : !(chunk = spool_take(header, least)))
		return NULL;

	uint64_t *record = (uint64_t *)(chunk + 1);
	memcpy(record_begin(record, EVENT_STACK, 0, size), ring->stack,
	       depth * sizeof *ring->stack);
	record_commit(record, EVENT_STACK, size, time);
	return chunk;
}

void ring_free(struct ring *ring)
{
	if (!ring)
		return;
	while (ring->count)
		spool_release(pop_oldest(ring));
	memory_unmap(ring, memory_size(ring->capacity));
}
