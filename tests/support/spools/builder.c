#include "tests/support/spools/builder.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct spool_header *builder_header(const struct spool_builder *builder)
{
	return (struct spool_header *)builder->bytes->data;
}

static void *add_unit(struct spool_builder *builder)
{
	size_t offset = builder->bytes->len;

	g_byte_array_set_size(builder->bytes, offset + SPOOL_UNIT);
	memset(builder->bytes->data + offset, 0, SPOOL_UNIT);
	builder_header(builder)->used = builder->bytes->len;
	return builder->bytes->data + offset;
}

void builder_chunk(struct spool_builder *builder, unsigned stream, uint32_t kind)
{
	struct chunk_header *chunk = add_unit(builder);

	*chunk = (struct chunk_header){
		.magic = CHUNK_MAGIC,
		.size = SPOOL_UNIT,
		.kind = kind,
		.stream = stream,
		.sequence = builder->streams[stream].sequence++,
		.epoch = builder->streams[stream].epoch,
	};
	builder->streams[stream].end = builder->bytes->len;
	builder->streams[stream].next = builder->bytes->len - SPOOL_UNIT + sizeof(*chunk);
}

static size_t append(struct spool_builder *builder, unsigned stream, uint64_t word,
		     const void *payload, size_t size)
{
	size_t needed = 8 * (1 + words_for(size)), *next = &builder->streams[stream].next;

	g_assert(needed <= SPOOL_UNIT - sizeof(struct chunk_header));
	if (*next + needed > builder->streams[stream].end)
		builder_chunk(builder, stream, stream ? CHUNK_EVENTS : CHUNK_DEFINITIONS);
	memcpy(builder->bytes->data + *next, &word, sizeof word);
	if (size)
		memcpy(builder->bytes->data + *next + sizeof word, payload, size);
	return *next += needed;
}

static uint64_t stamp(struct spool_builder *builder, unsigned stream, unsigned kind,
		      uint32_t argument)
{
	uint32_t epoch = builder->ticks >> 32;

	if (epoch != builder->streams[stream].epoch)
		append(builder, stream, word_make(WORD_EPOCH, 0, epoch), NULL, 0);
	builder->streams[stream].epoch = epoch;
	return word_make(kind, argument & RECORD_MAX_ARGUMENT, (uint32_t)builder->ticks++);
}

size_t builder_word(struct spool_builder *builder, unsigned stream, unsigned kind,
		    uint32_t argument)
{
	return append(builder, stream, stamp(builder, stream, kind, argument), NULL, 0);
}

size_t builder_record(struct spool_builder *builder, unsigned stream, unsigned kind,
		      const void *payload, size_t size)
{
	return append(builder, stream, stamp(builder, stream, kind, words_for(size)), payload,
		      size);
}

static void define_point(struct spool_builder *builder, uint32_t id)
{
	struct function_definition function = { .region = id, .address = 0x1000 * id };
	struct point_definition point = { .id = id, .region = id, .site = 0x9000 + id };
	union {
		struct call_definition call;
		char room[24];
	} named = { .room = "" };

	if (id % 2) {
		builder_record(builder, 0, DEFINE_FUNCTION, &function, sizeof function);
	} else {
		named.call.region = id;
		named.call.interface = INTERFACE_IO;
		named.call.role = ROLE_FILE_IO;
		g_snprintf(named.room + sizeof named.call, 12, "call%u", id);
		builder_record(builder, 0, DEFINE_CALL, &named, sizeof named);
	}
	builder_record(builder, 0, DEFINE_POINT, &point, sizeof point);
}

void builder_start(struct spool_builder *builder, uint32_t pid, uint32_t parent_pid,
		   uint32_t threads)
{
	const uint64_t start = BUILDER_FIRST_TICK + pid;

	*builder = (struct spool_builder){ .bytes = g_byte_array_new(), .ticks = start };

	struct spool_header *header = add_unit(builder);
	memcpy(header->magic, SPOOL_MAGIC, sizeof header->magic);
	header->version = SPOOL_VERSION;
	header->first_chunk = SPOOL_UNIT;
	header->identity =
		(struct process_identity){ "host", .pid = pid, .parent_pid = parent_pid };
	header->first_pair = (struct clock_pair){ start, start, start };
	header->latest_pairs[0] = (struct clock_pair){ start + 100, start + 100, start + 100 };
	header->command_size = g_strlcpy(header->command, "program", sizeof header->command) + 1;

	for (uint32_t id = 1; id <= threads; id++) {
		struct stream_definition stream = { id, id == 1 ? STREAM_MAIN : STREAM_THREAD,
						    pid + id };

		builder_record(builder, 0, DEFINE_STREAM, &stream, sizeof stream);
	}
	for (uint32_t id = 1; id <= BUILDER_POINTS; id++)
		define_point(builder, id);
}

void builder_save(const struct spool_builder *builder, const char *path, size_t size)
{
	FILE *file = fopen(path, "w");

	size = MIN(size, builder->bytes->len);
	if (!file || fwrite(builder->bytes->data, 1, size, file) != size || fclose(file))
		g_error("cannot write %s", path);
}

void builder_clear(struct spool_builder *builder)
{
	g_byte_array_unref(builder->bytes);
}
