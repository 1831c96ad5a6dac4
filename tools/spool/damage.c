#include "tools/spool/damage.h"

#include "tools/base/own_files.h"
#include "tools/spool/zeros.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define LACKS_CHUNK "lacks a chunk"

enum {
	UNIT_WORDS = SPOOL_UNIT / 8,
	HEADER_WORDS = sizeof(struct chunk_header) / 8,
};

static struct chunk *chunk_at(const struct spool *spool, guint index)
{
	return &g_array_index(spool->chunks, struct chunk, index);
}

static bool holds_records(const struct chunk *chunk)
{
	return chunk->header.kind != CHUNK_COUNTERS && chunk->header.kind != CHUNK_DROPPED;
}

/* The chunk after the one at `index` in its stream, or NULL. */
static const struct chunk *successor(const struct spool *spool, guint index)
{
	const struct chunk *chunk = chunk_at(spool, index), *next = chunk + 1;

	return index + 1 < spool->chunks->len && next->header.kind == chunk->header.kind &&
			       next->header.stream == chunk->header.stream
		       ? next
		       : NULL;
}

static bool read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
	return pread(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool starts_chunk(int fd, uint64_t offset)
{
	uint32_t magic;

	return read_at(fd, &magic, sizeof magic, offset) && magic == CHUNK_MAGIC;
}

/* A chunk is left only for a record that does not fit in, which then starts the next. */
static void expect_full(struct spool_reader *reader, struct chunk *chunk, const struct chunk *next)
{
	uint64_t first[2];

	if (chunk->stored_kind == CHUNK_PACKED)
		return;
	if (next->stored_kind == CHUNK_PACKED) {
		spool_reader_load(reader, next);
		if (reader->next == reader->end)
			return;
		memcpy(first, reader->next, sizeof first);
	} else if (!read_at(reader->fd, first, sizeof first, next->offset + sizeof next->header)) {
		return;
	}

	uint64_t word = first[word_kind(first[0]) == WORD_EPOCH];
	size_t unused = 8 * (word_span(word) + ZEROS_LEAST_WORDS);
	if (word && unused < chunk->header.size)
		chunk->header.filled = MAX(chunk->header.filled, chunk->header.size - unused);
}

static void check_streams(struct spool *spool, struct spool_reader *reader)
{
	uint64_t expected = 0;

	for (guint i = 0; i < spool->chunks->len; i++) {
		struct chunk *chunk = chunk_at(spool, i);
		const struct chunk *next = successor(spool, i);
		bool may_be_overwritten =
			chunk->header.kind == CHUNK_EVENTS && (spool->header->flags & SPOOL_RING);

		if (holds_records(chunk) && !may_be_overwritten &&
		    chunk->header.sequence != expected)
			spool_mark_damaged(spool, LACKS_CHUNK);
		if (holds_records(chunk) && next)
			expect_full(reader, chunk, next);
		expected = next ? chunk->header.sequence + 1 : 0;
	}
}

/* Between chunks a process leaves only zeros, but for an unfinished header or, before Linux 5.14,
 * the last word of a page. */
static bool has_stray_records(int fd, uint64_t start, uint64_t end)
{
	static const uint64_t none[UNIT_WORDS];
	uint64_t unit[UNIT_WORDS];

	for (uint64_t offset = start; offset < end; offset += SPOOL_UNIT) {
		off_t data = lseek(fd, (off_t)offset, SEEK_DATA);

		if (data < 0 && errno == ENXIO)
			break;
		offset = MAX(offset, (uint64_t)MAX(data, 0) & -(uint64_t)SPOOL_UNIT);
		if (offset >= end || !read_at(fd, unit, sizeof unit, offset))
			break;
		/* A thread may have gone on for a moment after its process was marked done. */
		if (starts_chunk(fd, offset))
			break;
		if (memcmp(unit + HEADER_WORDS, none,
			   (UNIT_WORDS - HEADER_WORDS - 1) * sizeof *unit) != 0)
			return true;
	}
	return false;
}

static int compare_offsets(const void *left, const void *right)
{
	const struct chunk *a = left, *b = right;

	return (a->offset > b->offset) - (a->offset < b->offset);
}

static void check_gaps(struct spool *spool, int fd)
{
	guint count = spool->chunks->len;
	g_autofree struct chunk *in_order = g_memdup(spool->chunks->data, count * sizeof *in_order);
	uint64_t start = SPOOL_UNIT;

	if (count)
		qsort(in_order, count, sizeof *in_order, compare_offsets);
	for (guint i = 0; i <= count; i++) {
		if (has_stray_records(fd, start,
				      i < count ? in_order[i].offset : spool->header->used))
			spool_mark_damaged(spool, "has a chunk whose header is lost");
		if (i < count)
			start = in_order[i].offset + in_order[i].header.size;
	}
}

/* The kernel writes a file's pages in any order, so the header may be older than the rest. A
 * collector writes its header last. */
static void check_end(struct spool *spool, int fd)
{
	uint64_t used = spool->header->used, now;

	if (!(spool->header->flags & SPOOL_COLLECTOR) &&
	    (starts_chunk(fd, used) || starts_chunk(fd, used + -used % CHUNK_MAX_SIZE)) &&
	    read_at(fd, &now, sizeof now, offsetof(struct spool_header, used)) && now == used)
		spool_mark_damaged(spool, "has more chunks than its header says");
}

void spool_check(struct spool *spool)
{
	/* A collector that could not write has said so, and left gaps. */
	if ((spool->header->flags & SPOOL_COLLECTOR) && spool->header->stop_error)
		return;

	struct spool_reader reader = spool_reader_open(spool);
	if (spool->chunks->len < spool->header->chunk_count)
		spool_mark_damaged(spool, LACKS_CHUNK);
	posix_fadvise(reader.fd, 0, 0, POSIX_FADV_RANDOM);
	check_streams(spool, &reader);
	check_gaps(spool, reader.fd);
	check_end(spool, reader.fd);
	spool_reader_close(&reader);
	spool->checks_zeros = true;
}

static bool raise_number(int fd, uint64_t offset, uint32_t stored, uint32_t found)
{
	return found <= stored || pwrite(fd, &found, sizeof found, (off_t)offset) == sizeof found;
}

void spool_seal(struct spool *spool)
{
	int fd = own_is(spool->path) ? open(spool->path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC) : -1;

	if (fd < 0)
		return;
	spool_index(spool, false);

	struct spool_reader reader = spool_reader_open(spool);
	bool writable = raise_number(fd, offsetof(struct spool_header, chunk_count),
				     spool->header->chunk_count, spool->chunks->len);
	for (guint i = 0; i < spool->chunks->len && writable; i++) {
		const struct chunk *chunk = chunk_at(spool, i);

		if (!holds_records(chunk) || successor(spool, i) ||
		    chunk->stored_kind == CHUNK_PACKED)
			continue;
		spool_reader_load(&reader, chunk);

		size_t words = zeros_filled_words(reader.next, (size_t)(reader.end - reader.next));
		writable =
			raise_number(fd, chunk->offset + offsetof(struct chunk_header, filled),
				     chunk->header.filled, (uint32_t)(8 * (HEADER_WORDS + words)));
	}
	spool_reader_close(&reader);
	close(fd);
}
