/* What the kernel and the sensors say: time off the CPU, the kernel's own work, and energy. The
 * figures of each thread go to its summary. */
#pragma once

#include "tools/analyse/profile/share.h"
#include "tools/analyse/profile/timeline.h"

struct off_cpu {
	uint64_t switches;
	uint64_t time[CPU_STATES];
};

/* One kind of event, such as "irq: local timer". */
struct kernel_total {
	const char *name;
	uint64_t count, time, longest;
	uint64_t count_in_job, time_in_job; /* The rest met other tasks, or an idle CPU. */
};

struct system {
	GHashTable *off_cpu_by_place; /* From struct place to struct off_cpu. */
	GHashTable *kernel_totals;    /* struct kernel_total, by name. */
	GHashTable *rivals; /* From struct process: the time that each task's name took its CPUs. */

	/* Private: */
	struct run *run;
	struct timeline *timeline;       /* Or NULL. */
	const struct location *location; /* Being read. */
	enum cpu_state state;
	uint64_t since;
	const char *successor;
	const struct place *place;
	struct reading *readings; /* By metric. */
};

struct system *system_new(struct run *run, struct timeline *timeline);
void system_free(struct system *system);

/* Takes EVENT_METRIC and EVENT_PARAMETER. */
void system_add(struct system *system, const struct event *event);
void system_end_thread(struct system *system);

/* The time that the operating system kept a thread from running. */
static inline uint64_t system_noise(const struct thread_summary *thread)
{
	return thread->off_cpu[CPU_PREEMPTED] + thread->off_cpu[CPU_WOKEN] + thread->interrupted;
}

/* The task that preempted the process for longest, or NULL. */
const char *system_main_rival(const struct system *system, const struct process *process);

/* Of all hosts, or NaN if no sensor tells. */
double system_joules(const struct run *run);

void system_share(struct system *system, struct share *share);
