/* Converts the events of tracks. */
#pragma once

#include "tools/convert/core/model.h"

/* Returns all tracks, the longest first. */
GPtrArray *replay_prepare(struct conversion *conversion);

/* Writes the events of those tracks, on all cores. */
void replay_tracks(struct conversion *conversion, const GPtrArray *tracks);
