/* Answers SERVICE_PATCHES: finds the functions that --functions names, and how to patch each. */
#pragma once

#include "tools/filter/filter.h"

/* The items of shim/format/patches.h for the objects at `paths`. */
GByteArray *planner_run(const struct filter *filter, char *const *paths);
