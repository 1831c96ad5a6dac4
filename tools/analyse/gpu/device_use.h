/* Sums of what GPUs did, and of how they were kept from it. Times cover only the selection. */
#pragma once

#include "tools/analyse/profile/run.h"

/* One kernel on one kind of device, over all processes. */
struct kernel_use {
	const struct region *region;
	const char *device;
	uint64_t calls, time, longest;
};

/* One device, as one process used it. */
struct device_use {
	const struct process *process;
	const char *device;
	uint32_t number;
	uint64_t kernels, kernel_time, copies, copy_time, bytes[COPY_DIRECTIONS];
	uint64_t busy;        /* With anything, on any stream. */
	uint64_t first, last; /* From its first launch to the end of its last work. */

	/* Private: */
	uint32_t running;
	uint64_t busy_since;
};

/* Time that a device lost to one habit of one call. */
struct device_loss {
	uint64_t count, time;
	uint64_t work;         /* Of the kernels or copies concerned. */
	struct moment longest; /* On a stream. */
};

enum device_habit {
	HABIT_TINY_LAUNCHES, /* By the launching call: the gaps before its tiny kernels. */
	HABIT_EAGER_WAITS,   /* By the waiting call: the round trips that follow single launches. */
	HABIT_BARE_COPIES,   /* By the launching call: its copies while no kernel ran. */
	DEVICE_HABITS
};

struct device_uses {
	GPtrArray *kernels, *devices;
	GHashTable *losses[DEVICE_HABITS]; /* From a place to a struct device_loss. */
	uint32_t processes;                /* That have any work. */
	uint64_t bare_kernel_time;         /* With no copy meanwhile, summed over those. */

	/* Private: */
	const struct run *run;
	GHashTable *kernel_set;
	struct device_use **of_location;
	GStringChunk *names;
};

void device_uses_init(struct device_uses *uses, const struct run *run);
void device_uses_clear(struct device_uses *uses);

/* `work` is the whole of a kernel or copy. They come in order of time, process by process. */
void device_uses_begin(struct device_uses *uses, uint32_t stream, uint64_t launched, uint64_t time);
void device_uses_end(struct device_uses *uses, struct moment work, const struct region *region,
		     uint64_t bytes);

void device_uses_lose(struct device_uses *uses, enum device_habit habit, const struct place *place,
		      struct moment moment, uint64_t time, uint64_t work);
