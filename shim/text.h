/* Builds and compares strings without libc. snprintf is neither signal-safe nor light on the stack,
 * and a sanitizer's strcmp does not work while the sanitizer is starting. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct text {
	char *start; /* Always ends in a null. */
	size_t length, capacity;
	bool cut;
};

static inline struct text text_in(char *buffer, size_t capacity)
{
	buffer[0] = '\0';
	return (struct text){ .start = buffer, .capacity = capacity };
}

static inline void text_add(struct text *text, const char *part)
{
	for (; *part && text->length + 1 < text->capacity; part++)
		text->start[text->length++] = *part;
	text->start[text->length] = '\0';
	text->cut |= *part != '\0';
}

static inline void text_add_number(struct text *text, uint64_t number)
{
	char digits[24], *first = digits + sizeof digits;

	*--first = '\0';
	do
		*--first = (char)('0' + number % 10);
	while (number /= 10);
	text_add(text, first);
}

static inline void text_shorten(struct text *text, size_t length)
{
	text->start[text->length = length] = '\0';
}

/* As strcmp(). */
static inline int text_compare(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return (unsigned char)*a - (unsigned char)*b;
}

static inline bool text_equal(const char *a, const char *b)
{
	return !text_compare(a, b);
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
	/* With a literal prefix, this much is one comparison. */
	if (*prefix && *prefix != *text)
		return false;
	for (; *prefix && *prefix == *text; prefix++)
		text++;
	return !*prefix;
}

/* What follows the last slash. */
static inline const char *text_base_name(const char *path)
{
	const char *name = path;

	for (; *path; path++)
		if (*path == '/')
			name = path + 1;
	return name;
}
