/* Where spools are kept while they grow, and how they get from there to the job's folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Whether `path` is on NFS, Lustre, GPFS or the like, where a mapped file is slow and may fault. */
bool storage_is_networked(const char *path);

/* A folder for temporary files on this host's own storage, or NULL. */
const char *storage_find_local(void);

/* The bytes that spools may take of the file system at `path`. */
uint64_t storage_spool_limit(const char *path);

/* Moves the first `size` bytes of a file to `target`, where it appears whole or not at
 * all. Holes stay holes. `progress` is called now and then. */
bool storage_move(const char *path, uint64_t size, const char *target,
		  void (*progress)(const char *), const char *data, GError **error);
