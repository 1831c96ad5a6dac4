/* Converts a job's events while it runs, so that little is left at its end.
 *
 * Each *round* loads the spools afresh, as a snapshot does, takes over the tracks from the round
 * before, and replays their chunks that can no longer change. The conversion at the job's end is
 * the last round. The work is thrown away whenever a new process, thread or communicator would have
 * changed it. The spools stay whole throughout, so a head start can die at any instant. */
#pragma once

#include "tools/convert/core/request.h"

struct conversion;

struct head_start *head_start_new(void);

/* One round, with a snapshot's `request` whose output is the job's folder. It ends early once
 * `*may_go_on` is false. Returns the seconds to wait before the next, or a negative number if no
 * round can help any more. */
double head_start_advance(struct head_start *head_start, const struct convert_request *request,
			  const _Atomic bool *may_go_on);

/* For convert(), whose conversion has only been opened. Returns whether that has now taken over the
 * work and is prepared; otherwise the work is gone, and the conversion may have been loaded in
 * vain. */
bool head_start_hand_over(struct head_start *head_start, struct conversion *conversion);

/* Whether it has an unfinished archive in the job's folder. Another converter may have removed it.
 */
bool head_start_has_draft(const struct head_start *head_start);

/* Throws the work away. No other converter may be at work in the folder. */
void head_start_drop(struct head_start *head_start);
