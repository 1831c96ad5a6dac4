/* Writes a spool from outside a traced process. What is added reaches the file at a flush, where a
 * converter may read it at any moment. After a failed write or at the size limit, the header's
 * `stop_error` is set, and records are only counted. */
#pragma once

#include "shim/format.h"

#include <glib.h>

enum {
	/* As a stream: the definitions. Any other holds CHUNK_COLLECTED, or under SPOOL_ATTACHED a
	 * thread's events. */
	SPOOL_DEFINITIONS = 0
};

struct spool_writer {
	struct spool_header header; /* The caller may change it between flushes. */
	int fd;
	uint64_t max_size;
	GHashTable *streams;
	GPtrArray *dirty;
};

/* Takes `fd`, an empty file. Fills in what `header` says of the format, and its first clock pair.
 */
struct spool_writer *spool_writer_new(int fd, const struct spool_header *header, uint64_t max_size);

/* Does not flush. */
void spool_writer_free(struct spool_writer *writer);

/* Adds a long record. */
void spool_writer_put(struct spool_writer *writer, uint32_t stream, uint64_t ticks, unsigned kind,
		      const void *payload, size_t size);

void spool_writer_put_word(struct spool_writer *writer, uint32_t stream, uint64_t ticks,
			   unsigned kind, uint32_t argument);

/* Adds a definition of `head` and then `text`, which may be NULL. */
void spool_writer_define(struct spool_writer *writer, unsigned kind, const void *head, size_t size,
			 const char *text);

/* Writes the records, and then the header. */
void spool_writer_flush(struct spool_writer *writer);
