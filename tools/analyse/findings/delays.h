/* Findings about work that holds others up. */
#pragma once

#include "tools/analyse/findings/finder.h"

void find_delays(struct finder *finder);
