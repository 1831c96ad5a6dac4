/* Reads the records in the chunks of a spool. */
#pragma once

#include "tools/spool/spool.h"

/* Walks the records of chunks. One thread at a time. */
struct spool_reader {
	struct spool *spool;
	int fd;
	uint64_t *buffer;
	size_t capacity;
	void *packed; /* CHUNK_MAX_SIZE bytes, or NULL. */
	const uint64_t *next, *end;
	size_t filled;  /* So many words from the chunk's first are known to have been written. */
	uint64_t epoch; /* Shifted into place. */
};

struct spool_reader spool_reader_open(struct spool *spool);
void spool_reader_close(struct spool_reader *reader);

/* Makes the chunk's contents the words from `next` to `end`; none if it cannot be read. */
void spool_reader_load(struct spool_reader *reader, const struct chunk *chunk);

static inline bool spool_reader_next(struct spool_reader *reader, struct record *record)
{
	while (reader->next < reader->end) {
		uint64_t word = *reader->next++;
		unsigned kind = word_kind(word);
		size_t payload_words = word_span(word) - 1;

		if (G_UNLIKELY(payload_words > (size_t)(reader->end - reader->next))) {
			spool_mark_damaged(reader->spool, "has a broken record");
			continue;
		}
		*record =
			(struct record){ kind, word_argument(word), reader->epoch | (uint32_t)word,
					 reader->next, payload_words * 8 };
		reader->next += payload_words;
		if (G_UNLIKELY(kind == KIND_EXTENDED) && payload_words)
			record_extend(record);
		if (G_LIKELY(kind > WORD_EPOCH))
			return true;
		if (kind == WORD_EPOCH)
			reader->epoch = word << 32;
	}
	return false;
}

/* Calls `visit` with each definition, in the order written. */
void spool_each_definition(struct spool *spool, void (*visit)(const struct record *, void *),
			   void *data);
