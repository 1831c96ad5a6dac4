/* Reading back a chunk of events that this process has filled. */
#pragma once

#include "shim/format.h"

#define FOR_EACH_RECORD(word, chunk)                                               \
	for (const uint64_t *word = (const uint64_t *)((chunk) + 1),               \
			    *end_ = (const uint64_t *)(chunk) + (chunk)->size / 8; \
	     word < end_; word += word_span(*word))

struct chunk_contents {
	size_t events;
	bool settled; /* No writer that a signal interrupted has yet to store into it. */
};

struct chunk_contents chunk_count_records(const struct chunk_header *chunk);
