/* The text that WiredTiger's own decoder writes: one line for each record, as it stands. */
#pragma once

#include "tools/import/optrack_log.h"

/* Reads a started log to its end, into LOG-internal.txt or LOG-external.txt in `folder`, or beside
 * the log if that is NULL. A failed write is a fault of the log, and leaves no file. */
void optrack_text_write(struct optrack_log *log, const char *folder);
