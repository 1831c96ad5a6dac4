/* A histogram of transfer sizes. Each bucket is four times as wide as the one before. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum {
	SIZE_BUCKETS = 17
};

struct size_bucket {
	uint64_t count, bytes;
};

/* The largest size in a bucket: 0, 16, 64, 256 ... The last also takes all that are larger. */
static inline uint64_t sizes_limit(unsigned bucket)
{
	return bucket ? (uint64_t)4 << 2 * bucket : 0;
}

static inline void sizes_add(struct size_bucket buckets[SIZE_BUCKETS], uint64_t bytes)
{
	unsigned bucket = 0;

	while (bucket < SIZE_BUCKETS - 1 && bytes > sizes_limit(bucket))
		bucket++;
	buckets[bucket].count++;
	buckets[bucket].bytes += bytes;
}
