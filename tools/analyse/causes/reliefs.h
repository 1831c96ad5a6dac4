/* Sums up, by place, the waiting that a change of the run would do away with. */
#pragma once

#include "tools/analyse/waits/dependencies.h"

/* The waiting at one place that a scenario does away with. */
struct relief {
	const struct place *place;
	enum wait_kind kind;
	uint64_t time, first; /* In all; and when its first stall ended. */
	bool is_at_start; /* Its stalls were all over before the run's busiest call was first made.
			   */
	uint64_t *by_location;
	uint64_t stall_time;
	uint64_t stalls, visits; /* How often it was much, and how often a thread came there. */
	/* By location: its longest wait for the culprit itself or, without any, its longest. */
	struct instance {
		struct moment moment;
		uint32_t cause;
		bool is_direct;
	} * instances;

	/* Private: */
	uint32_t *stalls_by_location;
	uint64_t latest_hub, last, longest;
};

/* How often threads come to each place that depends on others. */
struct visits *visits_new(const struct run *run);
void visits_free(struct visits *visits);
void visits_add(struct visits *visits, const struct step *step);

/* A list of struct relief. Steps come in order of time, each after visits_add(). */
GPtrArray *reliefs_new(void);
void reliefs_add(GPtrArray *reliefs, const struct visits *visits, const struct step *step,
		 uint64_t time, bool is_stall, uint32_t culprit);

/* Keeps in `best` the one that shows the delay better. */
void instance_keep_better(struct instance *best, struct instance candidate);

/* Sorts them, the largest first. */
void reliefs_finish(GPtrArray *reliefs, const struct visits *visits);
