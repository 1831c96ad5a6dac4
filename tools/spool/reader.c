#include "tools/spool/reader.h"

#include "tools/spool/unpack.h"
#include "tools/spool/zeros.h"

#include <unistd.h>

struct spool_reader spool_reader_open(struct spool *spool)
{
	return (struct spool_reader){ .spool = spool,
				      .fd = spool ? open(spool->path, SPOOL_OPEN_FLAGS) : -1 };
}

void spool_reader_close(struct spool_reader *reader)
{
	if (reader->fd >= 0)
		close(reader->fd);
	g_free(reader->buffer);
	g_free(reader->packed);
}

static void check_for_zeros(const struct spool_reader *reader, const struct chunk *chunk)
{
	const uint64_t *lost =
		zeros_find(reader->next, (size_t)(reader->end - reader->next), reader->filled);
	uint64_t again = 0;

	if (!lost)
		return;

	/* A thread may go on for a moment after its process is marked done, and overtake a reader.
	 */
	uint64_t offset =
		chunk->offset + sizeof chunk->header + 8 * (uint64_t)(lost - reader->next);
	if (pread(reader->fd, &again, sizeof again, (off_t)offset) < 0 || !again)
		spool_mark_damaged(reader->spool, "has zeros in place of records");
}

static uint64_t *room_for(struct spool_reader *reader, size_t size)
{
	if (size > reader->capacity) {
		g_free(reader->buffer);
		reader->buffer = g_malloc(reader->capacity = size);
	}
	return reader->buffer;
}

static size_t read_chunk(struct spool_reader *reader, const struct chunk *chunk, void *bytes)
{
	ssize_t size = pread(reader->fd, bytes, chunk->header.size, (off_t)chunk->offset);

	if (size < 0)
		spool_mark_damaged(reader->spool, "cannot be read in full");
	return (size_t)MAX(size, 0);
}

/* The sizes count the chunk's header. */
static void set_contents(struct spool_reader *reader, const uint64_t *words, size_t size,
			 size_t filled)
{
	const size_t header_size = sizeof(struct chunk_header);

	reader->next = words + header_size / 8;
	reader->end = words + MAX(size, header_size) / 8;
	reader->filled = (MAX(filled, header_size) - header_size) / 8;
}

static void load_packed(struct spool_reader *reader, const struct chunk *chunk)
{
	const struct packed_header *packed = reader->packed =
		reader->packed ?: g_malloc(CHUNK_MAX_SIZE);
	size_t size = read_chunk(reader, chunk, reader->packed);
	bool sound = unpack_is_sound(packed, size);
	size_t unpacked = sound ? packed->unpacked_size : 0;
	uint64_t *words = room_for(reader, MAX(unpacked, SPOOL_UNIT));

	if (!sound || !unpack_chunk(words, packed, size))
		spool_mark_damaged(reader->spool,
				   "has zeros in place of records, or a broken chunk");
	set_contents(reader, words, unpacked, unpacked);
}

/* A buffer is packed before its header changes, and that changes before its records do. */
static bool was_reused(const struct spool_reader *reader, const struct chunk *buffer)
{
	struct chunk_header now;

	return pread(reader->fd, &now, sizeof now, (off_t)buffer->offset) == sizeof now &&
	       (now.kind != CHUNK_BUFFER || now.sequence != buffer->header.sequence);
}

void spool_reader_load(struct spool_reader *reader, const struct chunk *chunk)
{
	struct chunk packed;

	reader->epoch = (uint64_t)chunk->header.epoch << 32;
	if (chunk->stored_kind == CHUNK_PACKED) {
		load_packed(reader, chunk);
		return;
	}

	uint64_t *words = chunk->copy ?: room_for(reader, chunk->header.size);
	set_contents(reader, words,
		     chunk->copy ? chunk->header.size : read_chunk(reader, chunk, words),
		     chunk->header.filled);
	if (chunk->stored_kind == CHUNK_BUFFER && was_reused(reader, chunk)) {
		reader->end = reader->next;
		if (spool_find_packed(reader->spool, reader->fd, chunk, &packed))
			load_packed(reader, &packed);
		else
			spool_mark_damaged(reader->spool, "lacks a chunk");
	} else if (reader->spool->checks_zeros && chunk->header.kind != CHUNK_COUNTERS) {
		check_for_zeros(reader, chunk);
	}
}

void spool_each_definition(struct spool *spool, void (*visit)(const struct record *, void *),
			   void *data)
{
	struct spool_reader reader = spool_reader_open(spool);

	for (guint i = 0; i < spool->chunks->len; i++) {
		const struct chunk *chunk = &g_array_index(spool->chunks, struct chunk, i);

		if (chunk->header.kind != CHUNK_DEFINITIONS)
			continue;
		spool_reader_load(&reader, chunk);
		for (struct record record; spool_reader_next(&reader, &record);)
			visit(&record, data);
	}
	spool_reader_close(&reader);
}
