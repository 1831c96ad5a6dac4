/* WiredTiger logs as an OTF2 archive: a process for each map, a location for each segment. */
#pragma once

#include "tools/import/optrack_log.h"

struct optrack_archive;

/* `logs` holds every struct optrack_log that may be added, and outlives the archive. */
struct optrack_archive *optrack_archive_open(const char *folder, const GPtrArray *logs,
					     GError **error);

/* Reads the started log at `index` to its end. Threads may add different logs at once. */
void optrack_archive_add(struct optrack_archive *archive, unsigned index);

/* Completes and frees the archive. It fails if no log had a record. */
bool optrack_archive_commit(struct optrack_archive *archive, GError **error);
