/* The size of a run: how many threads share its work at once. A main thread that only hands out
 * work and waits for it is none of them, nor is a thread that does next to nothing. */
#pragma once

#include "tools/analyse/analysis.h"

struct workers {
	uint32_t count;        /* At least 1. */
	uint64_t useful, most; /* Useful time, of all and of the busiest. */
};

struct workers workers_of(const struct analysis *analysis);
