/* Finds the offset and drift of each clock under which no message arrives before it left. */
#pragma once

#include "tools/convert/clocks/correction.h"
#include "tools/convert/clocks/evidence.h"

/* `corrections` start with the wall clock's offsets, rates of 1 and no bends. The clock `reference`
 * keeps its rate. Returns by how much a message may still seem to arrive early; normally 0. */
double clocks_fit(const struct evidence *evidence, uint32_t reference,
		  struct clock_correction *corrections);
