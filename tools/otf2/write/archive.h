/* Writing an OTF2 archive named "traces", which appears in its folder only once it is complete.
 *
 * The order is: open; events and strings, from any threads; then, from one thread, definitions and
 * commit. Every error of the OTF2 library is caught here and reported by archive_commit(), so its
 * return codes need no checks. A process writes one archive at a time, and the caller keeps other
 * processes from writing to the same folder.
 *
 * Several ranks may write one archive, each its own locations. All of them then call open,
 * end_events, definitions, and commit or abandon; an error of any is the error of all. */
#pragma once

#include "tools/base/ranks.h"

#include <glib.h>
#include <otf2/otf2.h>
#include <stdbool.h>

enum {
	ARCHIVE_LONGEST_STRING = 128 * 1024
};

struct archive;

/* Makes `folder` if need be, and removes what a killed attempt left there. NULL on failure,
 * as when a file that is not tracerun's is in the way. */
struct archive *archive_open(const char *folder, const struct ranks *ranks, GError **error);

/* Starts the events of `location`, once. The writer serves one thread at a time, and holds about
 * 4 MiB until it is closed. Returns NULL once the archive has failed. */
OTF2_EvtWriter *archive_events_open(struct archive *archive, OTF2_LocationRef location);

/* Returns the number of events, for the Location definition. Every location that is defined must
 * have been opened and closed; it gets its empty local definitions from that. NULL is ignored. */
uint64_t archive_events_close(struct archive *archive, OTF2_EvtWriter *writer);

/* The strings so far, by id. A reference to them outlives the archive. */
GPtrArray *archive_strings(const struct archive *archive);

/* The id of `text`, cut to ARCHIVE_LONGEST_STRING bytes. NULL and "" are 0. It may be called in the
 * arguments of a definition: the string is then defined just before it. */
OTF2_StringRef archive_string(struct archive *archive, const char *text);

/* Whether a write has failed, so that further work is wasted. Cheap enough to ask at each event. */
bool archive_failed(const struct archive *archive);

struct archive_clock {
	uint64_t ticks_per_second;
	OTF2_TimeStamp first, last;
	uint64_t unix_ns; /* At `first`, or OTF2_UNDEFINED_TIMESTAMP. */
};

/* Needed only before archive_map_ids(), or with several ranks. `longest_list` is the most items
 * of any group or mapping table. Returns false if the archive has failed. */
bool archive_end_events(struct archive *archive, uint64_t longest_list);

/* Says what the ids in a location's events are in the global definitions. A NULL map keeps them. */
void archive_map_ids(struct archive *archive, OTF2_LocationRef location,
		     OTF2_IdMap *const maps[OTF2_MAPPING_MAX]);

/* Ends the events, and starts the global definitions with the clock and the strings so far.
 * Returns NULL in all ranks but the leader, and if the archive has failed: go on to
 * archive_commit(), which says why. */
OTF2_GlobalDefWriter *archive_definitions(struct archive *archive, struct archive_clock clock);

/* Sets a property of the whole archive, such as OTF2::MPI_COMMUNICATION_COMPLETE. */
void archive_set_flag(struct archive *archive, const char *name, bool value);

/* Moves the archive into its folder, anchor last, in place of any earlier one. If anything failed
 * since archive_open(), it reports the first error and leaves the folder as it was. Frees it. */
bool archive_commit(struct archive *archive, GError **error);

/* Removes what was written, and frees `archive`. */
void archive_abandon(struct archive *archive);
