/* Every metric over time, for each thread or process that has it, within a fixed size. */
#pragma once

#include "tools/analyse/profile/run.h"
#include "tools/analyse/profile/share.h"

struct series_point {
	uint64_t time;
	double value; /* NAN where there is none. */
};

struct series {
	const struct metric *metric;
	const struct location *owner; /* For a process's metric, its main thread. */
	double least, most;
	struct series_point last;
	struct series_point before, after; /* The nearest on each side of the selection. */
	struct series_slot {
		struct series_point largest, last;
	} * slots;
};

/* If not, it only has points outside the selection. */
static inline bool series_has_values(const struct series *series)
{
	return series->least <= series->most;
}

struct series_set {
	GPtrArray *all; /* struct series */
	guint slot_count;

	/* Private: */
	struct run *run;
	uint64_t slot_length;
	struct series **latest; /* By metric: that of the thread or process being read. */
};

struct series_set *series_set_new(struct run *run);
void series_set_free(struct series_set *set);

/* Takes EVENT_METRIC. The threads of a process must come together. */
void series_set_add(struct series_set *set, const struct event *event);

/* "rank 2" or "rank 2 thread 1". The caller frees it. */
char *series_owner_label(const struct series *series, const struct run *run);

void series_set_share(struct series_set *set, struct share *share);
