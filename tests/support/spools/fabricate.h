/* Makes a job out of any string of bytes, read as a script that writes spools and then damages
 * them. Random bytes thus reach the translators, which random files would seldom do. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Replaces the spools in `folder`, which must exist. */
void fabricate_spools(const char *folder, const uint8_t *script, size_t size);

/* Converts the spools of `folder` in this process, into that folder. Returns "" if the archive is
 * sound or no spool could be read, and else what is wrong; the caller frees it. Damaged records may
 * hold anything, so messages and collectives need not agree with their partners. */
char *fabricate_archive(const char *folder);
