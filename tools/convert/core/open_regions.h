/* What translators may do with the regions that are open in a track. */
#pragma once

#include "tools/convert/core/track.h"

/* The number of open regions. Message and I/O records belong inside one. */
size_t track_depth(const struct track *track);

/* Opens a region that has no record of its own, at `track->now`. */
void track_enter(struct track *track, OTF2_RegionRef region);

/* Closes the innermost open `region` and, marked as inferred, those inside it. Does nothing if it
 * is not open. */
void track_leave(struct track *track, OTF2_RegionRef region);

/* Closes regions, marked as inferred, until `depth` are open. */
void track_unwind(struct track *track, size_t depth);

/* The same, marked as cut off: the process or the recording ended in them. */
void track_cut_off(struct track *track, size_t depth);

/* The same with no mark, for regions that are known to have ended now. */
void track_close(struct track *track, size_t depth);

/* Marks the time from now on as not recorded, up to the track's next record or its end. `cause` is
 * an enum gap_cause. */
void track_begin_gap(struct track *track, uint8_t cause);
void track_end_gap(struct track *track);

/* Tells the region that is open at `depth` from any other that ever is. */
uint64_t track_frame_serial(const struct track *track, size_t depth);

/* The region that is open at `depth`, which is at most track_depth(). Undefined at 0. */
OTF2_RegionRef track_frame_region(const struct track *track, size_t depth);

/* Has `unfinished` completed just before the innermost open region closes, unless it is taken back
 * first. A region holds one: an earlier one is completed now. Returns false if none is open. */
bool track_expect(struct track *track, struct unfinished unfinished);

/* Takes back what the innermost open region expects, if it is for `complete`. The result is valid
 * until the next call on the track. NULL means that the beginning was not recorded. */
const struct unfinished *track_take_expected(struct track *track,
					     void (*complete)(struct track *,
							      const struct unfinished *));
