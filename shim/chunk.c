#include "shim/chunk.h"

#include <string.h>

typedef int8_t bytes_t __attribute__((vector_size(16)));

enum {
	BLOCK_WORDS = 16
};

/* Whether each word of the block is a short record with a time, as most are. */
static bool is_plain_block(const uint64_t *words)
{
	bytes_t plain = ~(bytes_t){ 0 };

	/* Unrolled, this tests two words an instruction. As a signed byte, a long kind is negative.
	 */
#pragma GCC unroll 8
	for (int i = 0; i < BLOCK_WORDS; i += 2) {
		bytes_t pair;

		memcpy(&pair, words + i, sizeof pair);
		plain &= pair > WORD_EPOCH;
	}
	return plain[7] & plain[15];
}

struct chunk_contents chunk_count_records(const struct chunk_header *chunk)
{
	const uint64_t *word = (const uint64_t *)(chunk + 1);
	const uint64_t *end = (const uint64_t *)chunk + chunk->size / 8;
	struct chunk_contents contents = { .settled = true };

	while (word < end) {
		const uint64_t *block_end = end - word > BLOCK_WORDS ? word + BLOCK_WORDS : end;

		if (block_end < end && is_plain_block(word)) {
			contents.events += BLOCK_WORDS;
			word = block_end;
			continue;
		}
		for (; word < block_end; word += word_span(*word)) {
			contents.events += word_kind(*word) > WORD_EPOCH;
			contents.settled &= word_kind(*word) > WORD_PENDING;
		}
	}
	return contents;
}
