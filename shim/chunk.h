/* Storing long records in a chunk, and reading back a chunk that this process has filled. */
#pragma once

#include "shim/api.h"
#include "shim/format.h"

/* The words that a long record takes, with `size` bytes of payload. */
SHIM_INLINE size_t record_words(unsigned kind, size_t size)
{
	return 1 + kind_is_extended(kind) + words_for(size);
}

/* Returns where the payload goes. Readers skip the record until it is committed. */
SHIM_INLINE void *record_begin(uint64_t *slot, unsigned kind, uint32_t argument, size_t size)
{
	__atomic_store_n(slot, word_make(WORD_PENDING, (uint32_t)record_words(kind, size) - 1, 0),
			 __ATOMIC_RELAXED);
	signal_fence();
	if (kind_is_extended(kind))
		*++slot = (uint64_t)argument << 32 | kind;
	return slot + 1;
}

SHIM_INLINE void record_commit(uint64_t *slot, unsigned kind, size_t size, uint64_t time)
{
	__atomic_store_n(slot,
			 word_make(kind_is_extended(kind) ? KIND_EXTENDED : kind,
				   (uint32_t)record_words(kind, size) - 1, (uint32_t)time),
			 __ATOMIC_RELEASE);
}

#define FOR_EACH_RECORD(word, chunk)                                               \
	for (const uint64_t *word = (const uint64_t *)((chunk) + 1),               \
			    *end_ = (const uint64_t *)(chunk) + (chunk)->size / 8; \
	     word < end_; word += word_span(*word))

struct chunk_contents {
	size_t events;
	bool settled; /* No writer that a signal interrupted has yet to store into it. */
};

struct chunk_contents chunk_count_records(const struct chunk_header *chunk);
