/* What a trace says about a run. All times are nanoseconds, and cover only the selection.
 *
 * Each location is read once, and each part sees its events. Parts that relate threads to each
 * other keep their records in a sorter, and go through them in time order at the end. Only the
 * critical path reads locations again. Parts read the whole trace whatever the selection, so that
 * a wait keeps its cause. */
#pragma once

#include "tools/analyse/profile/calltree.h"
#include "tools/base/ranks.h"
#include "tools/otf2/read/events.h"
#include "tools/otf2/read/selection.h"

/* How much to work out. Each level includes those before it. */
enum analysis_level {
	ANALYSE_PROFILE, /* tree, threads, profile */
	ANALYSE_ALL,     /* All but the timeline. */
	ANALYSE_TIMELINE
};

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
	bool is_helper;      /* Not the job's own work: see helpers.h. */
	uint64_t begin, end; /* Its first and last event, selected or not. */
	uint64_t spent[ACTIVITY_COUNT], idle;
	uint64_t suspended; /* No part of its life: other coroutines ran in its place. */
	uint64_t waiting, critical;
	uint64_t counted_polling; /* The part of OTHER that throttled MPI calls may have taken. */

	/* From the kernel and the sensors: see system.h. */
	bool has_switches, has_energy;
	uint64_t context_switches, preemptions;
	uint64_t off_cpu[CPU_STATES], interrupted;
	double joules;

	/* From the end of MPI_Init to the start of MPI_Finalize, or else all its life: */
	uint64_t work_begin, work_end;
	uint64_t init_begin; /* The start of that MPI_Init, or else `work_begin`. */
	bool started_mpi;
	uint64_t work_spent[ACTIVITY_COUNT];
};

struct analysis {
	struct trace *trace;
	const struct selection *selection;
	enum analysis_level level;
	struct analysis *whole; /* If this is of one of its launches; else NULL. */

	struct calltree *tree;
	struct thread_summary *threads; /* By location index. */
	uint64_t records;               /* In the whole trace. */
	uint64_t begin, end;            /* Of the selected threads. */
	uint64_t thread_time;           /* Summed over selected threads that are not helpers. */
	uint64_t unknown_time;          /* The part of it that was not recorded. */
	unsigned hidden_activities;     /* Of their processes: see trace.h. */
	bool has_gaps; /* Some thread, selected or not, has time that was not recorded. */

	/* The parts. Each is NULL below its level. */
	struct profile *profile;
	struct launches *launches;
	struct helpers *helpers;
	struct waits *waits;
	struct traffic *traffic;
	struct collectives *collectives;
	struct locks *locks;
	struct io *io;
	struct system *system;
	struct lineage *lineage;
	struct gaps *gaps;
	struct critical_path *critical_path;
	struct series_set *series;
	struct counts *counts;     /* Also NULL in a trace without counters, */
	struct lateness *lateness; /* and this in one without call stacks. */
	struct timeline *timeline;
};

/* `trace` and `selection` must outlive the result. NULL on failure. `ranks`, which may be NULL,
 * share the reading at ANALYSE_PROFILE; all but the leader get NULL. */
struct analysis *analysis_run(struct trace *trace, const struct selection *selection,
			      enum analysis_level level, const struct ranks *ranks, GError **error);
void analysis_free(struct analysis *analysis);

/* Analyses `selection` within `whole`, reading only the processes, by index, that are `needed`. */
struct analysis *analysis_run_part(struct analysis *whole, const struct selection *selection,
				   const bool *needed, GError **error);

static inline bool thread_is_working(const struct thread_summary *thread)
{
	return thread->selected && thread->has_events && !thread->is_helper;
}

static inline double seconds_of(uint64_t nanoseconds)
{
	return (double)nanoseconds / NANOSECONDS_PER_SECOND;
}

/* The node of the innermost open call. */
static inline struct call_node *analysis_node(const struct analysis *analysis,
					      const struct event *event)
{
	return calltree_node(analysis->tree, event->frame ? event->frame->tag : 0);
}

static inline const struct location *analysis_location(const struct analysis *analysis,
						       uint32_t index)
{
	return analysis->trace->locations->pdata[index];
}

/* Time in the program's own code, its I/O and its sleeps, from times by activity. */
static inline uint64_t useful_time(const uint64_t *spent)
{
	return spent[ACTIVITY_COMPUTE] + spent[ACTIVITY_IO] + spent[ACTIVITY_SLEEP];
}

/* Whether what `location` does in `node` is done by MPI, or by a constructor, for its own ends. */
bool analysis_is_library_work(const struct analysis *analysis, const struct location *location,
			      const struct call_node *node);

/* The share of the recorded run, from 0 to 1, that `time` summed over threads amounts to. */
double analysis_share(const struct analysis *analysis, uint64_t time);

/* "rank 2", "rank 2 thread 1", or "thread 1" in a job of one process. The caller frees it. */
char *analysis_thread_label(const struct analysis *analysis, uint32_t location);

/* Keeps the longer of the two in `longest`. */
static inline bool moment_keep_longest(struct moment *longest, struct moment candidate)
{
	if (candidate.end - candidate.begin <= longest->end - longest->begin)
		return false;
	*longest = candidate;
	return true;
}
