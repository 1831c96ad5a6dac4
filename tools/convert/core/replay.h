/* Converts the events of tracks. */
#pragma once

#include "tools/convert/core/model.h"

/* Writes the events of this converter's processes, on all cores. */
void replay_tracks(struct conversion *conversion);

/* For a head start: begins the longest tracks, and writes their events as far as they are final or
 * until `*may_go_on` is false. */
void replay_ahead(struct conversion *conversion, unsigned most_tracks,
		  const _Atomic bool *may_go_on);

/* Ends the tracks that it has begun, in an archive that will not be kept. */
void replay_abandon(struct conversion *conversion);
