/* Findings on how the program opens and looks up files. */
#pragma once

#include "tools/analyse/findings/io_savings.h"

void find_slow_metadata(struct io_savings *savings);
