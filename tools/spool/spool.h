/* A spool and its chunks. It may be damaged, or still growing. */
#pragma once

#include "tools/spool/record.h"

#include <fcntl.h>
#include <glib.h>

#define SPOOL_OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)

struct chunk {
	/* Its kind is CHUNK_EVENTS however they are stored, and CHUNK_DROPPED if they are stored
	 * twice. */
	struct chunk_header header;
	uint32_t stored_kind;
	uint64_t offset;
	uint64_t packed_from; /* For a buffer: an offset before which it will not be packed. */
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

/* Finds what a buffer held, if its process has reused it since spool_index(). */
bool spool_find_packed(struct spool *spool, int fd, const struct chunk *buffer,
		       struct chunk *packed);

void spool_mark_damaged(struct spool *spool, const char *damage);
