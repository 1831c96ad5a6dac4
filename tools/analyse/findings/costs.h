/* Findings about calls that are costly in themselves, and about where the work is. */
#pragma once

#include "tools/analyse/findings/finder.h"

/* After the other findings, since it leaves out what they explain. */
void find_costs(struct finder *finder);
