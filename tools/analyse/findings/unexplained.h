/* Findings about waiting that no one function is the cause of. */
#pragma once

#include "tools/analyse/findings/finder.h"

/* After find_delays(), since it leaves out what that explains. */
void find_unexplained_waits(struct finder *finder);
