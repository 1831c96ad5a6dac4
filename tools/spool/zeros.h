/* Finds where zeros stand in place of a chunk's records, as a host that fails leaves them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
	/* A disk sector. A writer that is killed or interrupted leaves only one record unwritten.
	 */
	ZEROS_LEAST_WORDS = 64
};

/* The first `filled` of the `count` words are known to have been written. Returns the first of
 * those that were lost, or NULL. */
const uint64_t *zeros_find(const uint64_t *words, size_t count, size_t filled);

/* How many words there are up to the end of the last record. */
size_t zeros_filled_words(const uint64_t *words, size_t count);
