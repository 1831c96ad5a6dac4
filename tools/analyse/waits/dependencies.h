/* The run as steps that depend on each other: work, points that others need, and calls that need
 * them. Dependencies that did not wait are kept too, since they would once the run is changed. */
#pragma once

#include "tools/analyse/profile/share.h"
#include "tools/analyse/waits/wait.h"
#include "tools/base/sorter.h"

/* Steps at one time take place in this order. */
enum step_type {
	STEP_WORK,
	STEP_RELEASE,
	STEP_WAIT,
	STEP_PASS, /* A dependency that did not wait. */
};

struct step {
	struct sort_key key; /* Inverted, so that the latest sorts first: see step_time(). */
	uint64_t since;      /* When the work began, or the call. */
	union {
		/* Joins releases with the steps that need them all. Without one, a wait needs its
		 * cause at the step's own time. */
		uint64_t hub;
		const void *lock; /* In place of that, for WAIT_LOCK. */
	};
	uint32_t location, node;
	union {
		uint32_t cause; /* The location that it needed last. */
		uint32_t mix;   /* What the work was: see causes/work.h. */
		uint32_t uses;  /* How many steps need the hub. */
	};
	uint8_t type, kind;
};

static inline uint64_t step_time(const struct step *step)
{
	return ~step->key.major;
}

struct dependencies {
	struct sorter *steps;
	/* By location: for how long, and how often, others waited for it at all but its end. */
	struct awaited {
		uint64_t time, count;
		bool by_other_process;
	} * awaited;

	/* Private: */
	const struct run *run;
	uint64_t serial;
	uint32_t *partner; /* By location: a tree for each set of threads that have met. */
};

struct dependencies *dependencies_new(const struct run *run);
void dependencies_free(struct dependencies *dependencies);

void dependencies_add_work(struct dependencies *dependencies, struct moment moment, uint32_t mix);
void dependencies_add(struct dependencies *dependencies, const struct wait *wait);

/* `wait->cause` is the waiter itself for a time in which the holder is not known. */
void dependencies_add_lock(struct dependencies *dependencies, const struct wait *wait,
			   const void *lock);

/* For calls that need several threads: make a hub, give it each of those, and then each call. */
uint64_t dependencies_new_hub(struct dependencies *dependencies);
void dependencies_release_hub(struct dependencies *dependencies, uint64_t hub, uint32_t uses,
			      uint32_t location, uint64_t time);
void dependencies_add_on_hub(struct dependencies *dependencies, uint64_t hub,
			     const struct wait *wait);

/* Threads that meet at barriers or collectives are of one group, which one of them stands for. */
void dependencies_join_group(struct dependencies *dependencies, uint32_t one, uint32_t other);
uint32_t dependencies_group(const struct dependencies *dependencies, uint32_t location);

/* Before any but the steps of work are added. The leader's mixes come before the sender's. */
void dependencies_share(struct dependencies *dependencies, struct share *share,
			uint32_t earlier_mixes);
