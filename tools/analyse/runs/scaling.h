/* Runs of one program at several sizes, and what keeps the larger ones from being faster.
 *
 * A run lasts as long as its critical path. So each function's time on that path, less what it
 * would be if it scaled perfectly from the smallest run, is what it costs. */
#pragma once

#include "tools/analyse/runs/digest.h"

struct scaling {
	bool is_weak;
	GPtrArray
		*runs; /* struct digest. Once finished: the smallest first, and then the fastest. */

	/* The run that the findings are about: the largest that had a core for each worker, or else
	 * the first. */
	const struct digest *largest;
	struct analysis *analysis; /* Its own. */
};

/* Takes over `analysis`, and leaves there one that the caller is to close, or NULL. */
bool scaling_add(struct scaling *scaling, struct analysis **analysis, GError **error);

/* Once all are added. Fails if they cannot be compared. */
bool scaling_finish(struct scaling *scaling, GError **error);

static inline const struct digest *scaling_smallest(const struct scaling *scaling)
{
	return scaling->runs->pdata[0];
}

/* Whether a larger run than the smallest had the cores to be judged. */
static inline bool scaling_can_judge(const struct scaling *scaling)
{
	return !scaling->largest->crowding && !scaling_smallest(scaling)->crowding &&
	       scaling->largest->workers.count > scaling_smallest(scaling)->workers.count;
}

/* What a time of the smallest run would be in `run`, were it to scale perfectly. */
double scaling_ideal(const struct scaling *scaling, const struct digest *run, double time);

/* Both are 1 for the smallest run. A weak speed-up is that of the work done in a second. */
double scaling_efficiency(const struct scaling *scaling, const struct digest *run);
double scaling_speedup(const struct scaling *scaling, const struct digest *run);

/* POP's computation scalability: below 1 if the same work took more time in all. */
double scaling_of_computation(const struct scaling *scaling, const struct digest *run);

/* What a cost of the largest run adds to its elapsed time. A wait has that of the mean worker. */
struct excess {
	double smallest, largest, ideal;
};
struct excess scaling_excess(const struct scaling *scaling, const struct cost *cost);

/* "4 ranks", "8 threads" or "2 ranks with 8 threads in all". The caller frees it. */
char *scaling_name_size(const struct digest *run);
