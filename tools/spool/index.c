/* Finds a spool's chunks. */
#include "tools/spool/spool.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_sound(const struct chunk_header *header)
{
	return header->magic == CHUNK_MAGIC && header->size && header->size <= CHUNK_MAX_SIZE &&
	       header->size % SPOOL_UNIT == 0;
}

static int compare_chunks(const void *left, const void *right)
{
	const struct chunk_header *a = left, *b = right;

	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	if (a->stream != b->stream)
		return a->stream < b->stream ? -1 : 1;
	if (a->sequence != b->sequence)
		return a->sequence < b->sequence ? -1 : 1;
	return (((const struct chunk *)right)->stored_kind == CHUNK_PACKED) -
	       (((const struct chunk *)left)->stored_kind == CHUNK_PACKED);
}

/* Returns false if the process was overwriting the chunk at every try. */
static bool copy_chunk(int fd, struct chunk *chunk)
{
	size_t size = chunk->header.size;
	struct chunk_header *copy = g_malloc(size);

	for (int try = 0; try < 10; try++) {
		if (pread(fd, copy, size, (off_t)chunk->offset) == (ssize_t)size &&
		    pread(fd, &chunk->header, sizeof *copy, (off_t)chunk->offset) == sizeof *copy &&
		    !memcmp(copy, &chunk->header, sizeof *copy) && is_sound(copy) &&
		    copy->size == size && copy->kind == CHUNK_EVENTS) {
			chunk->copy = copy;
			return true;
		}
	}
	g_free(copy);
	return false;
}

static void clear_chunk(void *chunk)
{
	g_free(((struct chunk *)chunk)->copy);
}

/* Where a chunk may next start, after something that is none. */
static uint64_t skip_gap(int fd, uint64_t offset)
{
	off_t data = lseek(fd, (off_t)(offset + SPOOL_UNIT), SEEK_DATA);

	if (data < 0)
		return errno == ENXIO ? UINT64_MAX : offset + SPOOL_UNIT;
	return MAX((uint64_t)data & -(uint64_t)SPOOL_UNIT, offset + SPOOL_UNIT);
}

/* Reads the first header at or after `*offset`, and moves on past its chunk. A running process may
 * begin a chunk that the search has just passed, so what looks broken gets a second look. */
static bool next_chunk(struct spool *spool, int fd, uint64_t *offset, uint64_t end,
		       struct chunk *chunk)
{
	uint64_t searched_twice = *offset;
	struct chunk_header header;

	while (*offset < end &&
	       pread(fd, &header, sizeof header, (off_t)*offset) == sizeof header) {
		if (is_sound(&header)) {
			*chunk = (struct chunk){ header, header.kind, *offset };
			if (header.kind == CHUNK_BUFFER || header.kind == CHUNK_PACKED)
				chunk->header.kind = CHUNK_EVENTS;
			*offset += header.size;
			return true;
		}
		if (header.magic && *offset > searched_twice) {
			uint64_t start = searched_twice;

			searched_twice = *offset;
			*offset = start;
			continue;
		}
		if (header.magic)
			spool_mark_damaged(spool, "has a broken chunk");
		*offset = skip_gap(fd, *offset);
	}
	return false;
}

static uint64_t used_by_now(const struct spool *spool, int fd)
{
	uint64_t used;

	return pread(fd, &used, sizeof used, offsetof(struct spool_header, used)) == sizeof used
		       ? used
		       : spool->header->used;
}

static bool is_same_stream(const struct chunk *a, const struct chunk *b)
{
	return a->header.kind == b->header.kind && a->header.stream == b->header.stream;
}

/* Drops a buffer that has been packed, and in a running process what follows a chunk that appeared
 * behind the search. Tells each other buffer where to look for its packed chunk. */
static void settle_buffers(struct spool *spool, bool running)
{
	struct chunk *chunks = (struct chunk *)spool->chunks->data, previous = { 0 };
	bool may_have_gaps = !running || (spool->header->flags & SPOOL_RING);
	uint64_t packed_from = 0;

	for (struct chunk *chunk = chunks; chunk < chunks + spool->chunks->len; chunk++) {
		bool goes_on = is_same_stream(&previous, chunk);
		uint64_t expected = goes_on ? previous.header.sequence + 1 : 0;

		if (chunk->header.kind != CHUNK_EVENTS)
			continue;
		if ((chunk->header.sequence < expected && chunk->stored_kind == CHUNK_BUFFER) ||
		    (chunk->header.sequence > expected && goes_on && !may_have_gaps)) {
			chunk->header.kind = CHUNK_DROPPED;
			continue;
		}
		if (!goes_on)
			packed_from = SPOOL_UNIT;
		if (chunk->stored_kind == CHUNK_PACKED)
			packed_from = chunk->offset;
		chunk->packed_from = packed_from;
		previous = *chunk;
	}
	g_array_sort(spool->chunks, compare_chunks);
}

static void add_chunks(struct spool *spool, int fd, uint64_t offset, uint64_t end, bool running)
{
	for (struct chunk chunk; next_chunk(spool, fd, &offset, end, &chunk);)
		if (!running || !(spool->header->flags & SPOOL_RING) ||
		    chunk.stored_kind != CHUNK_EVENTS || copy_chunk(fd, &chunk))
			g_array_append_val(spool->chunks, chunk);
}

void spool_index(struct spool *spool, bool running)
{
	int fd = open(spool->path, SPOOL_OPEN_FLAGS);
	struct stat status = { 0 };
	uint64_t end = spool->header->used;

	spool->chunks = g_array_new(FALSE, FALSE, sizeof(struct chunk));
	g_array_set_clear_func(spool->chunks, clear_chunk);
	if (fd < 0 || fstat(fd, &status) || (uint64_t)status.st_size < end) {
		spool_mark_damaged(spool, fd < 0 ? "cannot be read in full" : "is cut short");
		end = (uint64_t)status.st_size;
	}
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	add_chunks(spool, fd, SPOOL_UNIT, end, running);
	/* A buffer that was reused meanwhile may have been packed beyond that end. */
	if (running && !spool->damage)
		add_chunks(spool, fd, end, used_by_now(spool, fd), running);
	if (fd >= 0)
		close(fd);
	g_array_sort(spool->chunks, compare_chunks);
	settle_buffers(spool, running);
}

bool spool_find_packed(struct spool *spool, int fd, const struct chunk *buffer,
		       struct chunk *packed)
{
	for (uint64_t offset = buffer->packed_from, end = used_by_now(spool, fd);
	     next_chunk(spool, fd, &offset, end, packed);)
		if (packed->stored_kind == CHUNK_PACKED && is_same_stream(packed, buffer) &&
		    packed->header.sequence == buffer->header.sequence)
			return true;
	return false;
}
