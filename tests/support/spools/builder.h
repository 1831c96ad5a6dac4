/* Builds a spool in memory, record by record, with no check that the records make sense. */
#pragma once

#include "shim/format.h"

#include <glib.h>

enum {
	BUILDER_STREAMS = 4, /* Stream 0 holds the definitions, and stream 1 is the main thread. */
	BUILDER_POINTS = 8,  /* Odd points are functions, and even ones wrapped calls. */
	BUILDER_FIRST_TICK = 1000,
};

struct spool_builder {
	GByteArray *bytes;
	uint64_t ticks; /* The time of the next record. */
	struct {
		size_t next, end; /* The room in its latest chunk. */
		uint64_t sequence;
		uint32_t epoch;
	} streams[BUILDER_STREAMS];
};

/* Starts the spool of a process that has not exited, and defines its threads and points. */
void builder_start(struct spool_builder *builder, uint32_t pid, uint32_t parent_pid,
		   uint32_t threads);

/* Valid until the next record or chunk. */
struct spool_header *builder_header(const struct spool_builder *builder);

/* These return the file offset at which the record ends. */
size_t builder_word(struct spool_builder *builder, unsigned stream, unsigned kind,
		    uint32_t argument);
size_t builder_record(struct spool_builder *builder, unsigned stream, unsigned kind,
		      const void *payload, size_t size);

/* Has the stream's later records go to a new chunk, of any enum chunk_kind. */
void builder_chunk(struct spool_builder *builder, unsigned stream, uint32_t kind);

/* Writes the first `size` bytes, or all if there are fewer. */
void builder_save(const struct spool_builder *builder, const char *path, size_t size);

void builder_clear(struct spool_builder *builder);
