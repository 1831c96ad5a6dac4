/* A growing run of bytes. Unlike GString's, its appends are inlined, which exports depend on. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* Starts zeroed. The owner frees `bytes`. */
struct buffer {
	char *bytes;
	size_t used, room;
};

/* Returns where up to `count` more bytes may go. The caller adds those that it wrote to `used`. */
static inline char *buffer_reserve(struct buffer *buffer, size_t count)
{
	if (G_UNLIKELY(buffer->used + count > buffer->room)) {
		buffer->room = 2 * (buffer->used + count);
		buffer->bytes = g_realloc(buffer->bytes, buffer->room);
	}
	return buffer->bytes + buffer->used;
}

static inline void buffer_add(struct buffer *buffer, const void *bytes, size_t count)
{
	memcpy(buffer_reserve(buffer, count), bytes, count);
	buffer->used += count;
}

static inline void buffer_add_string(struct buffer *buffer, const char *string)
{
	buffer_add(buffer, string, strlen(string));
}
