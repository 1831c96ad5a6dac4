/* Reading a spool, which may be damaged, or still growing. */
#pragma once

#include "tools/spool/record.h"

#include <glib.h>

struct chunk {
	struct chunk_header header;
	uint64_t offset;
	void *copy; /* Of a running ring's chunk, which may be overwritten at any moment. */
};

struct spool {
	char *path;
	struct spool_header *header; /* Checked, with its texts terminated. */
	GArray *chunks;              /* By kind, stream and sequence, after spool_index(). */
	const char *damage; /* The first that was found, such as "is cut short"; or NULL. */
	bool checks_zeros;  /* Set by spool_check(). */
};

/* The paths of the spools in `folder`, sorted; empty if it cannot be read. */
GPtrArray *spool_list(const char *folder);

/* Keeps one path of each spool, that of its longest copy, and sorts them by name. */
void spool_drop_copies(GPtrArray *paths);

/* Reads the header. Returns NULL with no error for an empty file: its process has not yet
 * begun it, or all of it is lost. */
struct spool *spool_open(const char *path, GError **error);
void spool_free(struct spool *spool);

/* Finds the chunks. */
void spool_index(struct spool *spool, bool running);

void spool_mark_damaged(struct spool *spool, const char *damage);

/* Walks the records of chunks. One thread at a time. */
struct spool_reader {
	struct spool *spool;
	int fd;
	uint64_t *buffer;
	size_t capacity;
	const uint64_t *next, *end;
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
