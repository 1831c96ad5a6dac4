/* Finds the rates of the clocks. */
#pragma once

#include "tools/convert/clocks/correction.h"
#include "tools/convert/clocks/evidence.h"

/* Sets the rates, and each clock's `doubts` to how far its rate may be wrong. */
void clocks_fit_drift(const struct evidence *evidence, uint32_t reference,
		      struct clock_correction *corrections, double *doubts);

/* The least offset of a route's receiver from its sender that `passages` allow. */
double passages_least_offset(const GArray *passages, double sender_rate, double receiver_rate);
