/* Names and numbers as people read them. Every result is the caller's to g_free(). */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* `raw` as valid UTF-8 that cannot steer a terminal: control characters become \xNN. */
char *text_printable(const char *raw);

/* "1,234,567" */
char *text_count(uint64_t count);

/* "12.3 MiB" */
char *text_bytes(uint64_t bytes);

/* "1.23 s", "45.6 ms", "789 ns" */
char *text_seconds(double seconds);

/* Rising numbers as "0-3,8". After `most` such ranges, the rest is only counted. */
char *text_ranges(const uint32_t *numbers, size_t count, size_t most);

/* A C++ name without its parameters and template arguments, wherever they stand in `text`. */
char *text_short_name(const char *text);

/* `raw` as one word for a shell, in quotes only if it needs them. */
char *text_shell_word(const char *raw);
