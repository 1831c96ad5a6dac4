#include "tools/spool/unpack.h"

#include <glib.h>

enum {
	PLANE_SIZE = sizeof(packing_row),
	SECTOR_SIZE = 512,
};

bool unpack_is_sound(const struct packed_header *packed, size_t size)
{
	return size >= sizeof *packed && packed->lag && packed->lag <= PACKING_LONGEST_LAG &&
	       packed->unpacked_size && packed->unpacked_size <= CHUNK_MAX_SIZE &&
	       packed->unpacked_size % SPOOL_UNIT == 0 && packed->chunk.filled >= sizeof *packed;
}

/* Up to the first sector that is lost. */
static size_t intact_size(const uint8_t *bytes, size_t size)
{
	static const uint8_t zeros[SECTOR_SIZE];
	size_t at = 0;

	while (at < size && memcmp(bytes + at, zeros, MIN(SECTOR_SIZE, size - at)) != 0)
		at += SECTOR_SIZE;
	return MIN(at, size);
}

/* Returns where the next block starts, or NULL if this one is not whole. */
static inline const uint8_t *unpack_block(uint64_t *words, const uint8_t *in, const uint8_t *end)
{
	packing_row rows[8];

	if (in >= end)
		return NULL;

	unsigned omitted = *in++;
#pragma GCC unroll 8
	for (int i = 0; i < 8; i++) {
		rows[i] = (packing_row){ 0 };
		if (omitted >> i & 1)
			continue;
		if (end - in < PLANE_SIZE)
			return NULL;
		memcpy(&rows[i], in, PLANE_SIZE);
		in += PLANE_SIZE;
	}
	packing_interleave(rows, 3);
	memcpy(words, rows, sizeof rows);
	return in;
}

static inline void add_earlier(uint64_t *words, size_t lag)
{
#pragma GCC unroll 16
	for (size_t i = 0; i < PACKING_BLOCK_WORDS; i++) {
		uint64_t earlier = *(words + i - lag);

		words[i] = ((words[i] ^ earlier) & ~(uint64_t)UINT32_MAX) |
			   (uint32_t)(words[i] + earlier);
	}
}

bool unpack_chunk(uint64_t *words, const struct packed_header *packed, size_t size)
{
	const uint8_t *start = (const uint8_t *)packed, *in = (const uint8_t *)(packed + 1);
	const uint8_t *end = start + intact_size(start, MIN(size, packed->chunk.filled));
	const size_t count = packed->unpacked_size / 8, lag = packed->lag;
	size_t done = 0;

	for (; done < count && (in = unpack_block(words + done, in, end));
	     done += PACKING_BLOCK_WORDS)
		if (done >= PACKING_LONGEST_LAG)
			add_earlier(words + done, lag);
	memset(words + done, 0, 8 * (count - done));
	return in && in + 1 == end && *in == PACKING_END;
}
