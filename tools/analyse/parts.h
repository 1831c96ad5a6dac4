/* Makes the parts of an analysis, and feeds them a trace.
 *
 * Each location is read once, and each part sees its events. Parts that relate threads to each
 * other keep their records in a sorter, and go through them in time order at the end. Only the
 * critical path reads locations again. Parts read the whole trace whatever the selection, so that
 * a wait keeps its cause. */
#pragma once

#include "tools/analyse/causes/lateness.h"
#include "tools/analyse/causes/work.h"
#include "tools/analyse/findings/results.h"
#include "tools/analyse/profile/counts.h"
#include "tools/analyse/profile/crowding.h"
#include "tools/analyse/profile/helpers.h"
#include "tools/analyse/profile/series.h"
#include "tools/analyse/waits/lifetimes.h"
#include "tools/analyse/waits/wakes.h"

/* How much to work out. Each level includes those before it. */
enum analysis_level {
	ANALYSE_PROFILE,
	ANALYSE_ALL, /* All but the timeline. */
	ANALYSE_TIMELINE
};

/* No part sees this: each is given those that it needs. A part is NULL below its level. */
struct parts {
	struct run *run;
	struct profile *profile;
	struct lineage *lineage;
	struct helpers *helpers;
	struct system *system;
	struct crowding crowding;

	struct io *io;
	struct gaps gaps;
	struct series_set *series;
	struct counts *counts;     /* Also NULL in a trace without counters, */
	struct lateness *lateness; /* and this unless an option asked for call stacks. */
	struct dependencies *dependencies;
	struct waits *waits;
	struct polling polling;
	struct traffic *traffic;
	struct collectives *collectives;
	struct wakes *wakes;
	struct devices *devices; /* Also NULL in a trace without GPUs. */
	struct locks *locks;
	struct lifetimes *lifetimes;
	struct last_calls *last_calls;
	struct mixes *mixes;
	struct work *work;

	struct timeline *timeline;
};

void parts_init(struct parts *parts, struct trace *trace, const struct selection *selection,
		const struct launches *launches, enum analysis_level level);
void parts_clear(struct parts *parts);

/* Parents come before their children. `bar` may be NULL. */
bool parts_read(struct parts *parts, const struct process *process, struct progress *bar,
		GError **error);

/* In the leader and one other rank, short of ANALYSE_TIMELINE: see share.h. */
void parts_share(struct parts *parts, struct share *share);

/* Once all is read, from ANALYSE_ALL on: works out the waits and the dependencies. */
bool parts_relate_threads(struct parts *parts, GError **error);

/* All but the causes and the path's length. */
struct results parts_results(const struct parts *parts);
