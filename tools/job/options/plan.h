/* The recording options, checked and turned into what a job runs with. */
#pragma once

#include "shim/format.h"
#include "tools/collect/collection.h"
#include "tools/filter/filter.h"
#include "tools/job/options/options.h"

struct plan {
	char *output;    /* Or NULL. */
	char *spool_dir; /* Absolute, or NULL. */
	bool force, no_convert;
	bool clock_chosen;            /* Else each host takes its best. */
	struct job_settings settings; /* A max_size of 0 is left for the job to choose. */
	struct collection_settings collection;
	struct filter *filter;
};

/* Call plan_clear() whether or not it succeeds. */
bool plan_make(struct plan *plan, const GArray *options, GError **error);
void plan_clear(struct plan *plan);
#define AUTO_PLAN __attribute__((cleanup(plan_clear))) struct plan

/* The names that --only and --skip take, for the caller to free. */
char *plan_interface_names(void);

/* The clock that --clock auto stands for on this host. */
enum clock_kind plan_best_clock(void);
