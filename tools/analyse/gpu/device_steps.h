/* What hosts and their GPUs' streams did, kept as each location is read, to be gone through in
 * order of time. */
#pragma once

#include "tools/analyse/profile/share.h"

/* Steps at one time take place in this order. */
enum device_step_type {
	DEVICE_WORK_ENDS,
	DEVICE_WAIT_ENDS,
	DEVICE_WAIT_BEGINS,
	DEVICE_LAUNCH,
	DEVICE_WORK_BEGINS,
	DEVICE_INSTANT_WORK_ENDS, /* Of work that has no length. */
	DEVICE_STEP_TYPES
};

struct device_step {
	struct sort_key key; /* The process; and the time, with the type. */
	uint64_t launch;     /* Of a launch or a beginning: PARAMETER_LAUNCH, or UNKNOWN. */
	uint64_t bytes;      /* At the end of a copy. */
	uint32_t location, node;
};

static inline uint64_t device_step_time(const struct device_step *step)
{
	return step->key.minor / DEVICE_STEP_TYPES;
}

static inline enum device_step_type device_step_type(const struct device_step *step)
{
	return step->key.minor % DEVICE_STEP_TYPES;
}

struct device_steps {
	struct sorter *sorter;

	/* Private: */
	const struct run *run;
	bool has_launch_ids;
	uint64_t launch, bytes; /* Of the open kernel or copy. */
	/* The latest call that may have waited. A loop of polls is one. */
	struct moment wait;
	uint32_t wait_node;
};

void device_steps_init(struct device_steps *steps, const struct run *run);
void device_steps_clear(struct device_steps *steps);

void device_steps_add(struct device_steps *steps, const struct event *event);
void device_steps_end_thread(struct device_steps *steps);
void device_steps_share(struct device_steps *steps, struct share *share);
