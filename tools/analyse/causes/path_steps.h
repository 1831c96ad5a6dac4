/* What the critical path is made of, by place. */
#pragma once

#include "tools/analyse/analysis.h"

struct path_step {
	char *name, *site; /* `site` may be NULL. */
	const char *kind;  /* "work", "mpi", "waiting", "other" or "unknown" */
	uint64_t time;
	uint64_t imbalance; /* What sharing it evenly would save, or UNKNOWN. */
	double share;       /* Of the recorded part of its path, or NaN. */
	uint32_t launch;    /* See launches.h. */
};

/* Lists of struct path_step, which own their texts. The caller unrefs them. */
GArray *path_steps_new(void);
GArray *path_steps_of(const struct analysis *analysis);

/* Adds copies of `steps`, as those of `launch`. */
void path_steps_append(GArray *list, const GArray *steps, uint32_t launch);
