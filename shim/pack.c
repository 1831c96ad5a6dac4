#include "shim/pack.h"

#include "shim/api.h"

typedef uint32_t halves_t __attribute__((vector_size(16)));
typedef uint64_t words_t __attribute__((vector_size(16)));

enum {
	TRIAL_BLOCKS = 4,
	LARGEST_BLOCK = 1 + 8 * PACKING_BLOCK_WORDS,
};

/* Returns all differences joined by or, so that byte N shows whether plane N is needed. */
SHIM_INLINE uint64_t subtract(packing_row rows[8], const uint64_t *words, const uint64_t *earlier)
{
	const halves_t low = { UINT32_MAX, 0, UINT32_MAX, 0 };
	words_t any = { 0 };

#pragma GCC unroll 8
	for (int i = 0; i < 8; i++) {
		halves_t now, then;

		memcpy(&now, words + 2 * i, sizeof now);
		memcpy(&then, earlier + 2 * i, sizeof then);
		rows[i] = (packing_row)((now - (then & low)) ^ (then & ~low));
		any |= (words_t)rows[i];
	}
	return any[0] | any[1];
}

/* The lowest bit of each byte that is not zero. */
SHIM_INLINE uint64_t needed_planes(uint64_t any)
{
	const uint64_t low_bits = UINT64_C(0x7f7f7f7f7f7f7f7f);

	return ((((any & low_bits) + low_bits) | any) & ~low_bits) >> 7;
}

static uint32_t choose_lag(const uint64_t *words, size_t count)
{
	uint32_t best = 1;
	uint64_t fewest = UINT64_MAX;

	for (uint32_t lag = 1; lag <= PACKING_LONGEST_LAG; lag++) {
		uint64_t planes = 0;

		for (size_t i = 1; i <= TRIAL_BLOCKS; i++) {
			const uint64_t *block = words + count * i / (TRIAL_BLOCKS + 1);
			packing_row rows[8];

			planes += needed_planes(subtract(rows, block, block - lag));
		}
		planes = planes * UINT64_C(0x0101010101010101) >> 56;
		if (planes < fewest) {
			fewest = planes;
			best = lag;
		}
	}
	return best;
}

/* It stores each plane, and moves on only past those that are needed: a branch would cost more. */
SHIM_INLINE uint8_t *store_planes(uint8_t *out, packing_row rows[8], uint64_t needed, int planes)
{
	packing_interleave(rows, 4);
#pragma GCC unroll 8
	for (int i = 0; i < planes; i++) {
		memcpy(out, &rows[i], sizeof rows[i]);
		out += (needed >> 8 * i & 1) * sizeof rows[i];
	}
	return out;
}

SHIM_INLINE uint8_t *pack_block(uint8_t *out, const uint64_t *words, const uint64_t *earlier)
{
	packing_row rows[8];
	uint64_t needed = needed_planes(subtract(rows, words, earlier));

	*out++ = (uint8_t) ~(needed * UINT64_C(0x0102040810204080) >> 56);
	/* Where only times differ, and by little, the compiler leaves out half of the work. */
	return needed >> 16 ? store_planes(out, rows, needed, 8)
			    : store_planes(out, rows, needed, 2);
}

bool pack_buffer(struct packed_header *packed, const struct chunk_header *buffer, size_t unit)
{
	static const uint64_t nothing[PACKING_BLOCK_WORDS];
	const uint64_t *words = (const uint64_t *)buffer;
	const size_t count = buffer->size / 8, lag = choose_lag(words, count);
	const uint8_t *last_start = (uint8_t *)packed + packed->chunk.size - LARGEST_BLOCK - 1;
	uint8_t *out = (uint8_t *)(packed + 1);

	for (size_t i = 0; i < count; i += PACKING_BLOCK_WORDS) {
		if (out > last_start)
			return false;
		out = pack_block(out, words + i,
				 i < PACKING_LONGEST_LAG ? nothing : words + i - lag);
	}
	*out++ = PACKING_END;

	packed->unpacked_size = buffer->size;
	packed->lag = (uint32_t)lag;
	packed->chunk.stream = buffer->stream;
	packed->chunk.sequence = buffer->sequence;
	packed->chunk.epoch = buffer->epoch;
	packed->chunk.filled = (uint32_t)(out - (uint8_t *)packed);
	packed->chunk.size = (uint32_t)((packed->chunk.filled + unit - 1) & -unit);
	__atomic_store_n(&packed->chunk.kind, CHUNK_PACKED, __ATOMIC_RELEASE);
	return true;
}
