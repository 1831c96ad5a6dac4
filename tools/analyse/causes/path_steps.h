/* What the critical path is made of, by place. */
#pragma once

#include "tools/analyse/io/io.h"
#include "tools/analyse/profile/profile.h"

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

/* For a path of that `length`, whose work `width` threads could have shared. */
GArray *path_steps_of(const struct profile *profile, const struct io *io, uint32_t width,
		      uint64_t length);

/* Adds copies of `steps`, as those of `launch`. */
void path_steps_append(GArray *list, const GArray *steps, uint32_t launch);
