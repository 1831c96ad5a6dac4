/* Finds the offset and drift of each clock under which no message arrives before it left. */
#pragma once

#include "tools/convert/clocks/evidence.h"

/* Turns a clock's nanoseconds into the job's: along a line, and then by bends at even steps of the
 * job's time, where the drift did not stay the same. */
struct clock_correction {
	double offset, rate;
	double first_bend, bend_step;
	GArray *bends; /* Doubles; none, or at least two. */
	/* How far it may be from the reference clock. Infinite if messages do not bound it. */
	double uncertainty;
};

/* `corrections` start with the wall clock's offsets, rates of 1 and no bends. The clock `reference`
 * keeps its rate. Returns by how much a message may still seem to arrive early; normally 0. */
double clocks_fit(const struct evidence *evidence, uint32_t reference,
		  struct clock_correction *corrections);

double correction_apply(const struct clock_correction *correction, double time);

/* The least offset of a route's receiver from its sender that `passages` allow. */
double passages_least_offset(const GArray *passages, double sender_rate, double receiver_rate);

/* drift.c: sets the rates, and each clock's `doubts` to how far its rate may be wrong. */
void clocks_fit_drift(const struct evidence *evidence, uint32_t reference,
		      struct clock_correction *corrections, double *doubts);
