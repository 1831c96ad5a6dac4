/* Wait states: who waited for whom, where, and for how long. */
#pragma once

#include "tools/analyse/analysis.h"

enum wait_kind {
	WAIT_LATE_SENDER,
	WAIT_LATE_RECEIVER,
	WAIT_AT_BARRIER,
	WAIT_AT_NXN,
	WAIT_LATE_BROADCAST,
	WAIT_EARLY_REDUCE,
	WAIT_OPENMP_BARRIER,
	WAIT_KINDS
};

/* As JSON and CSV spell it, such as "late_sender". */
const char *wait_kind_key(enum wait_kind kind);

/* One wait. Nodes are call-tree ids. */
struct wait {
	enum wait_kind kind;
	struct moment moment; /* From the entry of the waiting call. */
	uint32_t node;
	uint32_t cause, cause_node; /* The location that came late, and its call. */
};

/* All waits of one thread for one other at one place. */
struct wait_pair {
	enum wait_kind kind;
	uint32_t location, cause;
	const struct place *place;
	const struct place *cause_place; /* Of the longest wait. */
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
	struct analysis *analysis;
	GHashTable *pair_set;
	struct wait *latest; /* By location: the largest wait so far of its latest call. */
	int64_t *lag;        /* By location: how far waits have moved its start. */
};

struct waits *waits_new(struct analysis *analysis);
void waits_free(struct waits *waits);

/* How far apart the clocks of two locations may be. */
uint64_t waits_clock_doubt(const struct analysis *analysis, uint32_t one, uint32_t other);

/* How much of a wait of `length` only makes up for the later end of its cause's MPI_Init. */
uint64_t waits_startup_part(const struct waits *waits, uint32_t waiter, uint32_t cause,
			    uint64_t length);

/* Leaves out what is within the clocks' doubt, and what MPI's start-up is to blame for. */
void waits_add(struct waits *waits, const struct wait *wait);

/* For calls that complete several requests: of the waits in one call, only the longest counts, and
 * a late sender before any late receiver. A thread's calls must come in order. */
void waits_offer(struct waits *waits, const struct wait *wait);

void waits_finish(struct waits *waits);
