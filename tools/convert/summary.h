/* The few lines that end a run. */
#pragma once

#include "tools/convert/core/model.h"

/* Once the archive is in place. */
void summary_print(const struct conversion *conversion);
