/* A packed chunk: what a full buffer held, its header too, in fewer bytes.
 *
 * A thread that records fast is in a loop, so each word resembles the one that stood `lag` words
 * earlier. What is stored is their *difference*: the low halves subtracted, and the high halves
 * joined by exclusive or. The first PACKING_LONGEST_LAG words are their own difference.
 *
 * The differences go in blocks of 16. *Plane* N of a block is byte N of each, and most planes are
 * all zero. A block is one byte, whose bit N is set if plane N is, and then the other planes. After
 * the last block comes PACKING_END. So every sector has a byte that is not zero, unless it is lost.
 */
#pragma once

#include "shim/format/spool.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum {
	PACKING_BLOCK_WORDS = 16,
	PACKING_LONGEST_LAG = 64,
	PACKING_END = 0xff,
};

/* The chunk's `filled` is just after PACKING_END. */
struct packed_header {
	struct chunk_header chunk;
	uint32_t unpacked_size; /* Bytes. */
	uint32_t lag;
};

/* The most that a buffer of `size` bytes can take. */
static inline size_t packing_bound(size_t size)
{
	return sizeof(struct packed_header) + size + size / 8 / PACKING_BLOCK_WORDS + 1;
}

/* 16 bytes: a plane, or two words. */
typedef uint8_t packing_row __attribute__((vector_size(16)));

#if defined(__clang__)
#define PACKING_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define PACKING_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (packing_row){ __VA_ARGS__ })
#endif

/* Deals the 128 bytes like a pack of cards, which rotates the 7 bits of each one's position. So 4
 * times turn a block's words into its planes, and 3 times turn them back. */
static inline __attribute__((always_inline)) void packing_interleave(packing_row rows[8], int times)
{
#pragma GCC unroll 4
	while (times--) {
		packing_row dealt[8];

#pragma GCC unroll 4
		for (int i = 0; i < 4; i++) {
			dealt[2 * i] = PACKING_SHUFFLE(rows[i], rows[i + 4], 0, 16, 1, 17, 2, 18, 3,
						       19, 4, 20, 5, 21, 6, 22, 7, 23);
			dealt[2 * i + 1] =
				PACKING_SHUFFLE(rows[i], rows[i + 4], 8, 24, 9, 25, 10, 26, 11, 27,
						12, 28, 13, 29, 14, 30, 15, 31);
		}
#pragma GCC unroll 8
		for (int i = 0; i < 8; i++)
			rows[i] = dealt[i];
	}
}
