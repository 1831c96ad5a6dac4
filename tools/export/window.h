/* The events of a location that lie between --from and --to, as if nothing else had been recorded:
 * calls that reach beyond are cut at the edges, and each metric starts with the value that it had.
 */
#pragma once

#include "tools/export/export.h"
#include "tools/otf2/read/events.h"

/* As events_read(), except that a frame's `entered` stays the true time. */
bool window_read(const struct export_request *request, const struct location *location,
		 event_handler *handle, void *data, struct progress *bar, GError **error);

/* A progress bar for reading every selected location. */
struct progress *window_progress(const struct export_request *request);
