/* What every part of the analysis knows of the run. All times are nanoseconds, and totals cover
 * only the selection. */
#pragma once

#include "tools/analyse/profile/calltree.h"
#include "tools/otf2/read/events.h"
#include "tools/otf2/read/selection.h"

enum {
	/* A transfer on a pipe or socket that takes longer, in ns, is waiting for its peer. */
	BLOCKED_TRANSFER = 100000
};

/* A stretch of one thread's time. */
struct moment {
	uint64_t begin, end;
	uint32_t location;
};

struct thread_summary {
	const struct location *location;
	bool selected, has_events;
	bool is_team_worker; /* Idle outside its OpenMP teams. */
	uint32_t team_size;  /* Its largest OpenMP team, or 0. */
	bool is_helper;      /* Not the job's own work: see helpers.h. */
	uint64_t begin, end; /* Its first and last event, selected or not. */
	uint64_t spent[ACTIVITY_COUNT], idle;
	uint64_t suspended; /* No part of its life: other coroutines ran in its place. */
	uint64_t waiting, critical;
	uint64_t counted_polling; /* The part of OTHER that throttled MPI calls may have taken. */

	/* From its samples: see crowding.h. */
	uint64_t runnable;
	uint32_t cpu_set, cpu_count; /* A hash of the CPUs that it may use, and how many. */

	/* From the kernel and the sensors: see system.h. */
	bool has_switches, has_energy;
	uint64_t context_switches, preemptions;
	uint64_t off_cpu[CPU_STATES], interrupted;
	double joules;

	/* From the end of MPI_Init to the start of MPI_Finalize, or else all its life: */
	uint64_t work_begin, work_end;
	uint64_t init_begin;   /* The start of that MPI_Init, or else `work_begin`. */
	uint64_t finalize_end; /* The end of that MPI_Finalize, or 0. */
	bool started_mpi;
	uint64_t work_spent[ACTIVITY_COUNT];
};

struct run {
	struct trace *trace;
	const struct selection *selection;
	struct calltree *tree;
	struct thread_summary *threads; /* By location index. */
	uint64_t records;               /* In the whole trace. */
	uint32_t ranks;                 /* How many are selected. */
	/* Unless NULL, the ranks that read it together, and a struct share for each. */
	const struct ranks *readers;
	GArray *shares;
	bool has_gaps; /* Some thread, selected or not, has time that was not recorded. */

	/* Set by run_measure(): */
	uint64_t begin, end;        /* Of the selected threads. */
	uint64_t thread_time;       /* Summed over selected threads that are not helpers. */
	uint64_t unknown_time;      /* The part of it that was not recorded. */
	bool is_attached;           /* Nothing shows which thread needed which. */
	unsigned hidden_activities; /* Of their processes: see model.h. */
};

/* `trace` and `selection` must outlive it. */
struct run *run_new(struct trace *trace, const struct selection *selection);
void run_free(struct run *run);

/* Once all is read. */
void run_measure(struct run *run);

static inline bool thread_is_working(const struct thread_summary *thread)
{
	return thread->selected && thread->has_events && !thread->is_helper;
}

/* A GPU's stream is no thread of the job, and so a helper. Yet its work can hold the job up. */
static inline bool thread_may_be_cause(const struct thread_summary *thread)
{
	return !thread->is_helper || location_is_stream(thread->location);
}

static inline double seconds_of(uint64_t nanoseconds)
{
	return (double)nanoseconds / NANOSECONDS_PER_SECOND;
}

/* The node of the innermost open call. */
static inline struct call_node *run_node(const struct run *run, const struct event *event)
{
	return calltree_node(run->tree, event->frame ? event->frame->tag : 0);
}

static inline const struct location *run_location(const struct run *run, uint32_t index)
{
	return run->trace->locations->pdata[index];
}

/* Time outside MPI and the threading runtime, from times by activity. A wait for a GPU stands for
 * the work done there. */
static inline uint64_t useful_time(const uint64_t *spent)
{
	return spent[ACTIVITY_COMPUTE] + spent[ACTIVITY_IO] + spent[ACTIVITY_SLEEP] +
	       spent[ACTIVITY_GPU] + spent[ACTIVITY_OTHER];
}

static inline bool thread_is_rank(const struct thread_summary *thread)
{
	return thread->location->thread == 0 && thread->location->process->rank != NO_RANK;
}

/* Whether what `location` does in `node` is done by MPI, or by a constructor, for its own ends. */
bool run_is_library_work(const struct run *run, const struct location *location,
			 const struct call_node *node);

/* The share of the recorded run, from 0 to 1, that `time` summed over threads amounts to. */
double run_share(const struct run *run, uint64_t time);

/* "rank 2", "rank 2 thread 1", or "thread 1" in a job of one process. The caller frees it. */
char *run_thread_label(const struct run *run, uint32_t location);

/* Keeps the longer of the two in `longest`. */
static inline bool moment_keep_longest(struct moment *longest, struct moment candidate)
{
	if (candidate.end - candidate.begin <= longest->end - longest->begin)
		return false;
	*longest = candidate;
	return true;
}
