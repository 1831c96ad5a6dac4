#include "tools/spool/writer.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
	LARGEST_CHUNK = 256 << 10
};

struct stream {
	GByteArray *pending; /* NULL unless it is among the writer's `dirty`. */
	uint64_t offset;     /* Where that goes. */
	uint32_t room, chunk_size, epoch;
	uint64_t chunks;
};

static void free_stream(void *stream)
{
	g_clear_pointer(&((struct stream *)stream)->pending, g_byte_array_unref);
	g_free(stream);
}

struct spool_writer *spool_writer_new(int fd, const struct spool_header *header, uint64_t max_size)
{
	struct spool_writer *writer = g_new(struct spool_writer, 1);

	*writer = (struct spool_writer){ *header, fd, max_size,
					 g_hash_table_new_full(NULL, NULL, NULL, free_stream),
					 g_ptr_array_new() };
	memcpy(writer->header.magic, SPOOL_MAGIC, sizeof writer->header.magic);
	writer->header.version = SPOOL_VERSION;
	writer->header.used = writer->header.first_chunk = SPOOL_UNIT;
	writer->header.first_pair = writer->header.latest_pairs[0] =
		clock_read_pair(header->clock_kind);
	return writer;
}

void spool_writer_free(struct spool_writer *writer)
{
	close(writer->fd);
	g_hash_table_unref(writer->streams);
	g_ptr_array_unref(writer->dirty);
	g_free(writer);
}

static void write_at(struct spool_writer *writer, const void *bytes, size_t size, uint64_t offset)
{
	errno = ENOSPC;
	if (pwrite(writer->fd, bytes, size, (off_t)offset) != (ssize_t)size)
		writer->header.stop_error = (uint32_t)errno;
}

static void flush_stream(struct spool_writer *writer, struct stream *stream)
{
	write_at(writer, stream->pending->data, stream->pending->len, stream->offset);
	stream->offset += stream->pending->len;
	g_byte_array_set_size(stream->pending, 0);
}

static void append(struct stream *stream, const void *bytes, size_t size)
{
	g_byte_array_append(stream->pending, bytes, (guint)size);
	stream->room -= (uint32_t)size;
}

static bool start_chunk(struct spool_writer *writer, uint32_t id, struct stream *stream,
			size_t needed)
{
	uint32_t size = CLAMP(2 * stream->chunk_size, SPOOL_UNIT, LARGEST_CHUNK);

	while (size < needed + sizeof(struct chunk_header))
		size *= 2;
	if (id != SPOOL_DEFINITIONS && writer->header.used + size > writer->max_size) {
		writer->header.stop_error = EDQUOT;
		return false;
	}
	if (ftruncate(writer->fd, (off_t)(writer->header.used + size))) {
		writer->header.stop_error = (uint32_t)errno;
		return false;
	}

	struct chunk_header header = { CHUNK_MAGIC,
				       size,
				       id == SPOOL_DEFINITIONS                 ? CHUNK_DEFINITIONS
				       : writer->header.flags & SPOOL_ATTACHED ? CHUNK_EVENTS
									       : CHUNK_COLLECTED,
				       id,
				       stream->chunks++,
				       stream->epoch };
	flush_stream(writer, stream);
	stream->offset = writer->header.used;
	stream->room = stream->chunk_size = size;
	writer->header.used += size;
	writer->header.chunk_count++;
	append(stream, &header, sizeof header);
	return true;
}

static void put(struct spool_writer *writer, uint32_t id, uint64_t ticks, unsigned kind,
		uint32_t argument, const void *payload, size_t size)
{
	struct stream *stream = g_hash_table_lookup(writer->streams, GUINT_TO_POINTER(id));
	uint32_t words = (uint32_t)words_for(size), epoch = (uint32_t)(ticks >> 32);
	const uint64_t head[] = { word_make(WORD_EPOCH, 0, epoch),
				  word_make(kind, argument, (uint32_t)ticks) };
	const uint64_t padding = 0;
	size_t needed = sizeof head + words * sizeof padding;

	if (!stream)
		g_hash_table_insert(writer->streams, GUINT_TO_POINTER(id),
				    stream = g_new0(struct stream, 1));
	if (!stream->pending) {
		stream->pending = g_byte_array_new();
		g_ptr_array_add(writer->dirty, stream);
	}
	if (stream->room < needed && !start_chunk(writer, id, stream, needed)) {
		writer->header.lost_events++;
		return;
	}
	if (epoch != stream->epoch)
		append(stream, &head[0], sizeof *head);
	stream->epoch = epoch;
	append(stream, &head[1], sizeof *head);
	append(stream, payload, size);
	append(stream, &padding, words * sizeof padding - size);
}

void spool_writer_put(struct spool_writer *writer, uint32_t id, uint64_t ticks, unsigned kind,
		      const void *payload, size_t size)
{
	put(writer, id, ticks, kind, (uint32_t)words_for(size), payload, size);
}

void spool_writer_put_word(struct spool_writer *writer, uint32_t id, uint64_t ticks, unsigned kind,
			   uint32_t argument)
{
	put(writer, id, ticks, kind, argument, "", 0);
}

void spool_writer_define(struct spool_writer *writer, unsigned kind, const void *head, size_t size,
			 const char *text)
{
	g_autoptr(GByteArray) payload = g_byte_array_append(g_byte_array_new(), head, (guint)size);

	if (text)
		g_byte_array_append(payload, (const guint8 *)text, (guint)strlen(text) + 1);
	spool_writer_put(writer, SPOOL_DEFINITIONS, 0, kind, payload->data, payload->len);
}

void spool_writer_flush(struct spool_writer *writer)
{
	for (guint i = 0; i < writer->dirty->len; i++) {
		struct stream *stream = writer->dirty->pdata[i];

		flush_stream(writer, stream);
		g_clear_pointer(&stream->pending, g_byte_array_unref);
	}
	g_ptr_array_set_size(writer->dirty, 0);
	write_at(writer, &writer->header, sizeof writer->header, 0);
}
