/* Converts the events of tracks. */
#pragma once

#include "tools/convert/model.h"

/* Writes every track's events, on all cores. */
void replay_all(struct conversion *conversion);
