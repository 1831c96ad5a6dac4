/* The POP efficiencies, each from 0 to 1. Useful time is time outside MPI and the threading
 * runtime. In an MPI job they cover the time from the end of MPI_Init to the start of MPI_Finalize.
 */
#pragma once

#include "tools/analyse/analysis.h"

struct efficiency {
	double load_balance;  /* Mean useful time over the greatest. */
	double communication; /* The greatest useful time over the elapsed time. */
	double parallel;      /* Their product. */
	uint32_t members;
};

enum efficiency_scope {
	EFFICIENCY_OF_THREADS,
	EFFICIENCY_OF_RANKS, /* Main threads only, and all their time outside MPI is useful. */
};

struct efficiency efficiency_of(const struct analysis *analysis, enum efficiency_scope scope);
