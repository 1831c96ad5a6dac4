/* Lets a conversion go on with the tracks that an earlier one of the same job has begun. */
#pragma once

#include "tools/convert/core/model.h"

/* Both have loaded their definitions, into one registry. Returns false, and changes neither, if
 * what the job has done since would have changed the events that are written. */
bool takeover(struct conversion *conversion, struct conversion *earlier);
