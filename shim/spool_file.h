/* The spool's file and header. */
#pragma once

#include "shim/format.h"

#include <limits.h>

struct spool_file {
	char path[PATH_MAX];
	unsigned number; /* The N in its name. */
	uint64_t size;
	char *mapping; /* The header's page, then the spare one. */
};

/* Creates the next free file for this pid, with `page` bytes a page. Returns 0 or a negative
 * errno. */
int spool_file_create(struct spool_file *file, size_t page);

/* Fills in who this process is. */
void spool_file_describe(struct spool_header *header);

/* Maps the header of the latest spool of `pid`, or returns NULL. */
struct spool_header *spool_file_map_header(uint32_t pid);

/* Whether somebody has deleted the file. */
bool spool_file_removed(const struct spool_file *file);
