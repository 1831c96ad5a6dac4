/* The POP efficiencies, each from 0 to 1, or NaN if the trace cannot tell. Useful time is time
 * outside MPI and the threading runtime. An MPI launch is judged by its ranks' threads, from the
 * end of MPI_Init to the start of MPI_Finalize. */
#pragma once

#include "tools/analyse/profile/launches.h"

struct efficiency {
	double load_balance;  /* Mean useful time over the greatest. */
	double communication; /* The greatest useful time over the elapsed time. */
	double parallel;      /* Their product. */
	double asleep;        /* The part of the useful time that was spent in sleeps. */
	uint32_t members;     /* Threads that follow each other count as one. */
	uint64_t elapsed;     /* That they are judged over. */
};

enum efficiency_scope {
	EFFICIENCY_OF_THREADS,
	EFFICIENCY_OF_RANKS, /* Main threads only, and all their time outside MPI is useful. */
};

struct efficiency efficiency_of_launch(const struct run *run, const struct launches *launches,
				       uint32_t launch, enum efficiency_scope scope);

/* Of all launches, each weighted by its threads and its length; without any, of all threads. */
struct efficiency efficiency_of(const struct run *run, const struct launches *launches,
				enum efficiency_scope scope);
