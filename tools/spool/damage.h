/* Finds what a spool has lost without a trace in its records: chunks, and the ends of chunks. */
#pragma once

#include "tools/spool/reader.h"

/* For an indexed spool that is no longer written. Marks it damaged if chunks are missing, and has
 * spool_reader_load() look for zeros from now on. */
void spool_check(struct spool *spool);

/* Notes in a spool that is no longer written how much it holds, where its process has not: a thread
 * that was killed cannot. It is for spools that are kept, so that later damage shows. */
void spool_seal(struct spool *spool);
