/* Names and numbers as people read them. Every result is the caller's to g_free(). */
#pragma once

#include <stdint.h>

/* `raw` as valid UTF-8 that cannot steer a terminal: control characters become \xNN. */
char *text_printable(const char *raw);

/* "1,234,567" */
char *text_count(uint64_t count);

/* "12.3 MiB" */
char *text_bytes(uint64_t bytes);

/* "1.23 s", "45.6 ms", "789 ns" */
char *text_seconds(double seconds);

/* `raw` as one word for a shell, in quotes only if it needs them. */
char *text_shell_word(const char *raw);
