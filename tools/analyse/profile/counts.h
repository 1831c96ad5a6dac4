/* Shares what each thread's counters counted among call paths, as attribution.h shares time. */
#pragma once

#include "tools/analyse/profile/attribution.h"
#include "tools/analyse/profile/run.h"
#include "tools/analyse/profile/share.h"

struct region_count {
	double exclusive, inclusive;
};

struct counts {
	GPtrArray *counters; /* struct metric: those that rise with a thread's own work. */

	/* Private: */
	const struct run *run;
	const struct attribution *attribution;
	int *counter_of_metric; /* Or -1. */
	GArray *by_node;        /* double, a row of counters for each node. */
	double *latest, *unsampled;
	const struct call_node *current;
};

/* NULL if the trace has no such counters. */
struct counts *counts_new(const struct run *run, const struct attribution *attribution);
void counts_free(struct counts *counts);

void counts_begin_thread(struct counts *counts);
/* Takes every event, after the profile has. */
void counts_add(struct counts *counts, const struct event *event);
void counts_end_thread(struct counts *counts);

/* One counter, by region index and then once more for outside all regions, whose inclusive count is
 * the whole. The caller frees it. */
struct region_count *counts_by_region(const struct counts *counts, guint counter);

void counts_share(struct counts *counts, struct share *share);
