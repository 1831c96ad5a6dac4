/* Habits that keep a GPU idle: tiny launches, a wait after each launch, copies that nothing hides.
 */
#pragma once

#include "tools/analyse/findings/finder.h"

void find_slow_devices(struct finder *finder);
