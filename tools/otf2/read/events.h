/* Streams one location's events, in time order, with one open file and flat memory.
 *
 * The stream is sound whatever the archive holds: time never falls, every ENTER gets its LEAVE in
 * stack order, and an event that names something undefined is dropped. Time for which the thread
 * lacks events, as in a pause, comes as a call of the trace's `unrecorded` region, and time in
 * which other coroutines ran as one of `suspended`. What a rank's libraries did before the program
 * began lies in a call of `constructors`. */
#pragma once

#include "tools/base/progress.h"
#include "tools/otf2/read/event.h"
#include "tools/otf2/read/trace.h"

/* Calls `handle` for each event of `location`. It may be read again later. Adds the location's
 * file_bytes to `bar`, which may be NULL, as it goes. Stores the number of OTF2 records in
 * `records`, unless that is NULL. Returns false if a file is damaged. */
bool events_read(struct trace *trace, const struct location *location, event_handler *handle,
		 void *data, struct progress *bar, uint64_t *records, GError **error);
