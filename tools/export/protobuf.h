/* The wire format of protocol buffers, as far as a writer needs it. */
#pragma once

#include "tools/export/buffer.h"

enum protobuf_wire_type {
	PROTOBUF_VARINT,
	PROTOBUF_FIXED64,
	PROTOBUF_DELIMITED
};

enum {
	PROTOBUF_LONGEST_VARINT = 10
};

static inline size_t protobuf_encode(char *bytes, uint64_t value)
{
	size_t count = 0;

	for (; value >= 0x80; value >>= 7)
		bytes[count++] = (char)(value | 0x80);
	bytes[count++] = (char)value;
	return count;
}

static inline void protobuf_key_and(struct buffer *buffer, unsigned field,
				    enum protobuf_wire_type type, uint64_t value)
{
	char *bytes = buffer_reserve(buffer, 2 * PROTOBUF_LONGEST_VARINT);
	size_t count = protobuf_encode(bytes, field << 3 | type);

	buffer->used += count + protobuf_encode(bytes + count, value);
}

static inline void protobuf_number(struct buffer *buffer, unsigned field, uint64_t value)
{
	protobuf_key_and(buffer, field, PROTOBUF_VARINT, value);
}

static inline void protobuf_fixed64(struct buffer *buffer, unsigned field, uint64_t value)
{
	uint64_t little_endian = GUINT64_TO_LE(value);
	char *key = buffer_reserve(buffer, PROTOBUF_LONGEST_VARINT);

	buffer->used += protobuf_encode(key, field << 3 | PROTOBUF_FIXED64);
	buffer_add(buffer, &little_endian, sizeof little_endian);
}

static inline void protobuf_double(struct buffer *buffer, unsigned field, double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof bits);
	protobuf_fixed64(buffer, field, bits);
}

static inline void protobuf_bytes(struct buffer *buffer, unsigned field, const void *bytes,
				  size_t count)
{
	protobuf_key_and(buffer, field, PROTOBUF_DELIMITED, count);
	buffer_add(buffer, bytes, count);
}

/* Starts a nested message, leaving one byte for its length. Pass the result to protobuf_close(). */
static inline size_t protobuf_open(struct buffer *buffer, unsigned field)
{
	protobuf_key_and(buffer, field, PROTOBUF_DELIMITED, 0);
	return buffer->used;
}

static inline void protobuf_close(struct buffer *buffer, size_t start)
{
	size_t length = buffer->used - start;

	if (G_UNLIKELY(length >= 0x80)) {
		char digits[PROTOBUF_LONGEST_VARINT];
		size_t extra = protobuf_encode(digits, length) - 1;

		buffer_reserve(buffer, extra);
		memmove(buffer->bytes + start + extra, buffer->bytes + start, length);
		buffer->used += extra;
	}
	protobuf_encode(buffer->bytes + start - 1, length);
}
