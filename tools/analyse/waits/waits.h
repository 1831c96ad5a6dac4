/* Wait states: who waited for whom, where, and for how long. */
#pragma once

#include "tools/analyse/profile/launches.h"
#include "tools/analyse/profile/stretches.h"
#include "tools/analyse/waits/wait.h"

/* All waits of one thread for one other at one place. */
struct wait_pair {
	enum wait_kind kind;
	uint32_t location, cause;
	const struct place *place;
	uint32_t holder_node; /* Pairs differ by this too: the release of the GIL, or a GPU's work.
			       */
	/* Of the longest wait: */
	const struct place *cause_place;
	const char *object_name;
	uint64_t object;

	uint64_t count, time;
	struct moment longest;
};

/* All waits of one kind at one place. */
struct wait_site {
	const struct wait_pair *worst; /* The main cause's largest pair: gives kind and places. */
	uint64_t count, time;
	uint64_t cause_time; /* The part that the main cause is to blame for. */
	uint32_t waiters, causes;
	uint32_t longest_waiter; /* A location. */
	struct moment longest;
};

struct waits {
	/* Set by waits_finish(): */
	GPtrArray *pairs; /* struct wait_pair */
	GArray *sites;    /* struct wait_site */

	uint64_t startup;  /* Time spent waiting for ranks that left MPI_Init later. */
	uint64_t doubtful; /* Waits that are too short for the clocks to vouch for. */

	/* Private: */
	struct run *run;
	const struct launches *launches;
	struct stretches *awaited;
	GHashTable *pair_set;
	struct wait *latest; /* By location: the largest wait so far of its latest call. */
	int64_t *lag;        /* By location: how far waits have moved its start. */
};

/* Unless `awaited` is NULL, it gets the time of each wait, as a stretch of its cause. */
struct waits *waits_new(struct run *run, const struct launches *launches,
			struct stretches *awaited);
void waits_free(struct waits *waits);

/* Leaves out what is within the clocks' doubt, and what MPI's start-up is to blame for. */
void waits_add(struct waits *waits, const struct wait *wait);

/* For calls that complete several requests: of the waits in one call, only the longest counts, and
 * a late sender before any late receiver. A thread's calls must come in order. */
void waits_offer(struct waits *waits, const struct wait *wait);

void waits_finish(struct waits *waits);
