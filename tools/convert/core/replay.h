/* Converts the events of tracks. */
#pragma once

#include "tools/convert/core/model.h"

/* Writes the events of this converter's processes, on all cores. */
void replay_tracks(struct conversion *conversion);
