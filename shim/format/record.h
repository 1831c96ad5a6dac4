/* Records, the contents of a chunk. Each starts with one word:
 *
 *     kind (8 bits) | argument (24 bits) | low half of the time in ticks (32 bits)
 *
 * A short record is that word alone. A long one has KIND_LONG in its kind, and its argument counts
 * the payload words that follow. The high half of the time, the epoch, comes from the chunk's
 * header or the latest WORD_EPOCH. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	KIND_LONG = 0x80,
	RECORD_MAX_ARGUMENT = (1 << 24) - 1,
	RECORD_MAX_PAYLOAD = 1 << 20, /* Bytes. */
};

/* An interface owns its numbers with and without KIND_LONG, once for events and once for
 * definitions. Definitions are always long. Those below 16 are the core's. */
enum kind_range {
	KINDS_CORE_END = 16,
#define RECORD_KINDS(name, NAME, first, end) KINDS_##NAME = (first), KINDS_##NAME##_END = (end),
#include "shim/interfaces.def"
};

/* A kind that does not fit a byte is stored as a long record of this kind. Its first payload word
 * has the true kind in the low half, and in the high the argument of a short record. */
enum {
	KIND_EXTENDED = KIND_LONG | 2
};

static inline bool kind_is_extended(unsigned kind)
{
	return kind > UINT8_MAX;
}

/* Words that frame the records of any stream. They carry no time. */
enum {
	WORD_UNWRITTEN = 0, /* Reserved by a writer that a signal interrupted, or free. */
	WORD_PENDING = 1,   /* A long record whose payload is still being written. */
	WORD_PADDING = 2,
	WORD_EPOCH = 3, /* Its low half is the new epoch. */
};

static inline uint64_t word_make(unsigned kind, uint32_t argument, uint32_t low)
{
	return (uint64_t)kind << 56 | (uint64_t)argument << 32 | low;
}

static inline unsigned word_kind(uint64_t word)
{
	return (unsigned)(word >> 56);
}

static inline uint32_t word_argument(uint64_t word)
{
	return (uint32_t)(word >> 32) & RECORD_MAX_ARGUMENT;
}

/* The words that the record starting with `word` takes. */
static inline size_t word_span(uint64_t word)
{
	unsigned kind = word_kind(word);

	return (kind & KIND_LONG) || kind == WORD_PENDING ? 1 + (size_t)word_argument(word) : 1;
}

static inline size_t words_for(size_t bytes)
{
	return (bytes + 7) / 8;
}
