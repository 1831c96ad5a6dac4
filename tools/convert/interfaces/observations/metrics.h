/* Counters, and a process's CPU time and memory, as OTF2 metrics. */
#pragma once

#include "tools/convert/core/track.h"
#include "tools/spool/record.h"

/* One process's. */
struct metrics {
	GArray *counters;         /* struct metric_description, which owns its name. */
	bool has_usage, has_heap; /* Set before metrics_register(). */
	OTF2_MetricRef at_edges, alone, usage, heap;
};

/* One track's latest. */
struct counter_values {
	OTF2_MetricValue values[JOB_MAX_COUNTERS];
	bool known;
};

void metrics_init(struct metrics *metrics);
void metrics_clear(struct metrics *metrics);

/* Takes DEFINE_COUNTER. */
void metrics_define(struct metrics *metrics, const struct record *record);
void metrics_register(struct metrics *metrics, struct registry *registry);

/* Takes the events of counters, usage and the heap's size. */
void metrics_event(const struct metrics *metrics, struct counter_values *latest,
		   struct track *track, const struct record *record);

/* Just before each enter, leave and sample. */
void metrics_write_edge(const struct metrics *metrics, const struct counter_values *latest,
			struct track *track);
