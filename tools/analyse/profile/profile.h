/* Calls and time by region, by call path and by thread. */
#pragma once

#include "tools/analyse/profile/attribution.h"
#include "tools/analyse/profile/run.h"
#include "tools/analyse/profile/share.h"

/* How a region's exclusive time is spread over those who spent any. Spreads of disjoint parts of a
 * job merge by sum, minimum and maximum. */
struct spread {
	uint64_t sum, least, most;
	uint32_t members;
	uint32_t most_member; /* The index of a process or of a location. */
};

struct region_profile {
	uint64_t calls; /* Including those that were only counted: */
	uint64_t counted_calls;
	uint64_t unplaced_calls;       /* Counted ones that may or may not lie in the selection. */
	uint64_t inclusive, exclusive; /* Recursion counts once. */
	struct spread over_processes;  /* In an MPI job, over its ranks only. */
	struct spread over_threads;
};

/* Exclusive time by region, for the thread or the process being read. */
struct region_times {
	uint64_t *time;
	GArray *used; /* The indices of the regions that have any. */
};

struct profile {
	struct region_profile *regions; /* By region index. */
	struct attribution attribution; /* Of the thread being read. */

	/* Private: */
	struct run *run;
	struct thread_summary *thread;
	struct region_times of_thread, of_process;
	uint32_t open_forks, open_teams;
	uint64_t team_began, in_teams;
	uint64_t spent_before_work[ACTIVITY_COUNT];
	bool work_ended;
};

struct profile *profile_new(struct run *run);
void profile_free(struct profile *profile);

/* For each process: for each of its threads begin, add and end; then end the process. */
void profile_begin_thread(struct profile *profile, const struct location *location);
void profile_add(struct profile *profile, const struct event *event);
void profile_end_thread(struct profile *profile);
void profile_end_process(struct profile *profile, const struct process *process);

/* Whether the thread being read is now an OpenMP worker between teams, where it may spin. */
static inline bool profile_thread_is_idle(const struct profile *profile)
{
	return profile->thread->is_team_worker && !profile->open_teams;
}

/* After calltree_finish(). */
void profile_finish(struct profile *profile);

/* `over_processes`, counting as 0 each selected rank that never ran the region. */
struct spread profile_spread(const struct profile *profile, const struct region *region);

void profile_share(struct profile *profile, struct share *share);
