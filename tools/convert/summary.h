/* The few lines that end a run. */
#pragma once

#include "tools/convert/model.h"

/* Once the archive is in place. */
void summary_print(const struct conversion *conversion);
