/* What is done to the readings of one clock. */
#pragma once

#include <glib.h>

/* Turns a clock's nanoseconds into the job's: along a line, and then by bends at even steps of the
 * job's time, where the drift did not stay the same. */
struct clock_correction {
	double offset, rate;
	double first_bend, bend_step;
	GArray *bends; /* Doubles; none, or at least two. */
	/* How far it may be from the reference clock. Infinite if messages do not bound it. */
	double uncertainty;
};

double correction_apply(const struct clock_correction *correction, double time);
