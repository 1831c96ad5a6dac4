#include "tools/analyse/causes/diagnosis.h"

#include "tools/analyse/profile/lanes.h"

#include <stdlib.h>
#include <string.h>

/* Work that runs on one lane at a time is critical for about all of its time. */
#define SERIAL_SLACK 1.03
/* Work with this part on the critical path seldom runs on two threads at once. */
#define ONE_AT_A_TIME 0.7
/* Times that differ by less are alike. */
#define CLEARLY_MORE 1.15
/* A thread takes part in the run if it works for this part of it. */
#define LEAST_WORK_SHARE 0.02
/* Preemption explains a load that moves if it amounts to this part of it. */
#define PREEMPTED_SHARE 0.75
#define TRIFLE 0.1

enum {
	LEAST_HABIT = 5 /* Waits. */
};

struct lane {
	const struct thread_summary *first; /* Of its threads. */
	double scale;                       /* From its recorded time to all of it. */

	/* Of the suspect in hand: */
	double total, critical, preempted;
	bool is_peer;
};

struct examiner {
	const struct run *run;
	const struct mixes *mixes;
	const struct dependencies *dependencies;
	uint64_t path_length;
	GArray *lanes;
	uint32_t *lane_of;                  /* By location. */
	uint64_t *work, all_work, off_path; /* By location, and in all; and what is not critical. */
	uint64_t *on_gpu;                   /* By process. */
	double *in_thread;                  /* By location, of the suspect in hand. */
	struct diagnosis latest;
};

static struct lane *lane_at(const struct examiner *examiner, uint32_t index)
{
	return &g_array_index(examiner->lanes, struct lane, index);
}

static struct lane *lane_of(const struct examiner *examiner, uint32_t location)
{
	return lane_at(examiner, examiner->lane_of[location]);
}

static void add_lanes(struct examiner *examiner, GPtrArray *threads)
{
	uint32_t first = examiner->lanes->len, count;
	g_autofree uint32_t *lanes = lanes_assign(threads, &count);

	g_array_set_size(examiner->lanes, first + count);
	for (guint i = 0; i < threads->len; i++) {
		const struct thread_summary *thread = threads->pdata[i];
		struct lane *lane = lane_at(examiner, first + lanes[i]);
		double life = (double)selection_overlap(examiner->run->selection,
							thread->work_begin, thread->work_end);
		double known = life - (double)thread->work_spent[ACTIVITY_UNKNOWN];

		examiner->lane_of[thread->location->index] = first + lanes[i];
		if (!lane->first)
			*lane = (struct lane){ thread, known > 0 ? life / known : 1 };
	}
	g_ptr_array_set_size(threads, 0);
}

/* All streams of a process are one lane, since work may be put on any of them. */
static void add_stream(struct examiner *examiner, const struct thread_summary *stream)
{
	const struct thread_summary *latest = lane_at(examiner, examiner->lanes->len - 1)->first;

	if (!latest || !location_is_stream(latest->location) ||
	    latest->location->process != stream->location->process)
		g_array_append_vals(examiner->lanes, &(struct lane){ stream, 1 }, 1);
	examiner->lane_of[stream->location->index] = examiner->lanes->len - 1;
}

/* Each rank has lanes of its own. Lane 0 is for the threads that do none of the job's work. */
static void assign_lanes(struct examiner *examiner)
{
	const struct run *run = examiner->run;
	g_autoptr(GPtrArray) of_rank = g_ptr_array_new();
	g_autoptr(GPtrArray) others = g_ptr_array_new();

	g_array_set_size(examiner->lanes, 1);
	for (guint i = 0; i < run->trace->processes->len; i++) {
		const struct process *process = run->trace->processes->pdata[i];

		for (guint n = 0; n < process->locations->len; n++) {
			struct thread_summary *thread =
				&run->threads[((const struct location *)
						       process->locations->pdata[n])
						      ->index];

			if (thread->has_events && location_is_stream(thread->location))
				add_stream(examiner, thread);
			else if (thread->has_events && !thread->is_helper)
				g_ptr_array_add(process->rank == NO_RANK ? others : of_rank,
						thread);
		}
		if (of_rank->len)
			add_lanes(examiner, of_rank);
	}
	add_lanes(examiner, others);
}

struct examiner *examiner_new(const struct run *run, const struct mixes *mixes,
			      const struct dependencies *dependencies, uint64_t path_length)
{
	guint locations = run->trace->locations->len;
	struct examiner *examiner = g_new(struct examiner, 1);

	*examiner = (struct examiner){ run,
				       mixes,
				       dependencies,
				       path_length,
				       g_array_new(FALSE, TRUE, sizeof(struct lane)),
				       g_new0(uint32_t, locations),
				       g_new0(uint64_t, locations),
				       .on_gpu = g_new0(uint64_t, run->trace->processes->len),
				       .in_thread = g_new0(double, locations) };
	assign_lanes(examiner);
	for (guint i = 0; i < mixes->all->len; i++) {
		const struct mix *mix = mixes_at(mixes, i);
		const struct location *location = run_location(run, mix->location);

		examiner->work[mix->location] += mix->total;
		examiner->all_work += mix->total;
		if (location_is_stream(location))
			examiner->on_gpu[location->process->index] += mix->total;
		examiner->off_path += mix->total - MIN(mix->critical, mix->total);
	}
	return examiner;
}

void examiner_free(struct examiner *examiner)
{
	g_array_unref(examiner->lanes);
	g_free(examiner->lane_of);
	g_free(examiner->work);
	g_free(examiner->on_gpu);
	g_free(examiner->in_thread);
	g_free(examiner);
}

static bool is_in_team(const struct call_node *node)
{
	for (; node->region; node = node->parent) {
		OTF2_RegionRole role = node->region->role;

		if (role == OTF2_REGION_ROLE_SINGLE || role == OTF2_REGION_ROLE_SINGLE_SBLOCK ||
		    role == OTF2_REGION_ROLE_MASTER)
			return false;
		if (node->region->paradigm == OTF2_PARADIGM_OPENMP)
			return true;
	}
	return false;
}

/* Returns how much of the time lies outside the constructs that a team shares. */
static double add_up(struct examiner *examiner, const struct suspect *suspect, const bool *taken)
{
	struct diagnosis *diagnosis = &examiner->latest;
	double outside_teams = 0;

	*diagnosis = (struct diagnosis){ 0 };
	memset(examiner->in_thread, 0, examiner->run->trace->locations->len * sizeof(double));
	for (guint i = 0; i < examiner->lanes->len; i++)
		*lane_at(examiner, i) =
			(struct lane){ lane_at(examiner, i)->first, lane_at(examiner, i)->scale };
	for (guint i = 0; i < suspect->portions->len; i++) {
		guint index = g_array_index(suspect->portions, guint, i);
		const struct portion *portion = mixes_portion(examiner->mixes, index);
		const struct mix *mix = mixes_at(examiner->mixes, portion->mix);
		const struct thread_summary *thread = &examiner->run->threads[mix->location];
		struct lane *lane = lane_of(examiner, mix->location);
		double time = (double)mix->total * portion->share;

		if (taken[index] || !lane->first)
			continue;
		lane->total += time * lane->scale;
		lane->critical += (double)mix->critical * portion->share;
		lane->preempted += (double)mix->total * portion->preempted;
		diagnosis->total += time;
		diagnosis->critical += (double)mix->critical * portion->share;
		examiner->in_thread[mix->location] += time;
		if (thread->team_size > 1 && !is_in_team(portion->node))
			outside_teams += time;
	}
	return outside_teams;
}

static void find_culprit(struct examiner *examiner)
{
	struct diagnosis *diagnosis = &examiner->latest;
	double most_in_thread = 0;

	for (guint i = 0; i < examiner->run->trace->locations->len; i++) {
		double in_lane = lane_of(examiner, i)->total;

		if (in_lane > diagnosis->most ||
		    (in_lane == diagnosis->most && examiner->in_thread[i] > most_in_thread)) {
			diagnosis->most = in_lane;
			diagnosis->culprit = i;
			most_in_thread = examiner->in_thread[i];
		}
	}
}

/* A main thread that has a trifle of what its workers have, and is no member of their team. */
static bool only_starts_workers(const struct examiner *examiner, const struct lane *lane)
{
	return !lane->first->location->thread && !thread_is_rank(lane->first) &&
	       lane->first->team_size <= 1 && lane->total < TRIFLE * examiner->latest.most &&
	       lane->first->location->process ==
		       run_location(examiner->run, examiner->latest.culprit)->process;
}

static bool runs_it(const struct examiner *examiner, const struct lane *lane)
{
	return lane->total > 0 && !only_starts_workers(examiner, lane);
}

static void find_peer_devices(struct examiner *examiner)
{
	for (guint i = 1; i < examiner->lanes->len; i++) {
		struct lane *lane = lane_at(examiner, i);
		const struct location *location = lane->first->location;

		lane->is_peer = location_is_stream(location) &&
				(lane->total > 0 || location->process->rank != NO_RANK);
		examiner->latest.peers += lane->is_peer;
	}
}

/* Those that run it; and those that meet with them and never do, unless these are the few, like a
 * master among its workers. */
static void find_peers(struct examiner *examiner)
{
	uint32_t group = dependencies_group(examiner->dependencies, examiner->latest.culprit),
		 runners = 0, others = 0;
	bool only_ranks = true;

	if (location_is_stream(run_location(examiner->run, examiner->latest.culprit))) {
		find_peer_devices(examiner);
		return;
	}
	for (guint i = 1; i < examiner->lanes->len; i++) {
		struct lane *lane = lane_at(examiner, i);

		lane->is_peer = runs_it(examiner, lane);
		runners += lane->is_peer;
		only_ranks &= !lane->is_peer || thread_is_rank(lane->first);
	}
	for (guint i = 0; i < examiner->run->trace->locations->len; i++) {
		struct lane *lane = lane_of(examiner, i);

		if (lane->is_peer || !lane->first || (only_ranks && !thread_is_rank(lane->first)) ||
		    dependencies_group(examiner->dependencies, i) != group)
			continue;
		lane->is_peer = true;
		others++;
	}
	for (guint i = 1; others < runners && i < examiner->lanes->len; i++)
		lane_at(examiner, i)->is_peer = runs_it(examiner, lane_at(examiner, i));
	examiner->latest.peers = runners + (others < runners ? 0 : others);
}

static int least_first(const void *left, const void *right)
{
	const struct lane *a = *(struct lane *const *)left, *b = *(struct lane *const *)right;

	return (a->total > b->total) - (a->total < b->total);
}

/* Of an even number, the lower. */
static const struct lane *median_peer(const struct examiner *examiner)
{
	g_autoptr(GPtrArray) peers = g_ptr_array_new();

	for (guint i = 1; i < examiner->lanes->len; i++)
		if (lane_at(examiner, i)->is_peer)
			g_ptr_array_add(peers, lane_at(examiner, i));
	g_ptr_array_sort(peers, least_first);
	return peers->pdata[(peers->len - 1) / 2];
}

struct sums {
	double excess, preempted; /* The first on the critical path. */
	double in_process;        /* The culprit's. */
	uint32_t processes;       /* That run it. */
};

static struct sums sum_lanes(struct examiner *examiner)
{
	struct diagnosis *diagnosis = &examiner->latest;
	const struct process *own = run_location(examiner->run, diagnosis->culprit)->process,
			     *running = NULL, *heavy = NULL;
	struct sums sums = { 0 };

	for (guint i = 1; i < examiner->lanes->len; i++) {
		const struct lane *lane = lane_at(examiner, i);
		const struct process *process = lane->first->location->process;

		if (lane->total <= 0)
			continue;
		sums.excess += lane->critical * MAX(0, 1 - diagnosis->typical / lane->total);
		sums.preempted += lane->preempted;
		sums.in_process += process == own || own->rank == NO_RANK ? lane->total : 0;
		sums.processes += process != running;
		running = process;
		if (lane->total - diagnosis->typical < (diagnosis->most - diagnosis->typical) / 2)
			continue;
		diagnosis->heavy_lanes++;
		diagnosis->heavy_processes += process != heavy;
		heavy = process;
	}
	return sums;
}

/* A thread that is only joined, or that only an idle pool or a logger waits for, is no stage. */
static bool holds_others_back(const struct examiner *examiner)
{
	uint32_t culprit = examiner->latest.culprit;
	const struct awaited *awaited = &examiner->dependencies->awaited[culprit];
	double least = LEAST_WORK_SHARE * (double)examiner->path_length;

	if ((double)examiner->off_path > least)
		return true;
	if ((double)awaited->time < least)
		return false;
	return (double)(examiner->all_work - examiner->work[culprit]) > least ||
	       (awaited->count >= LEAST_HABIT &&
		(awaited->by_other_process || run_location(examiner->run, culprit)->thread));
}

/* A serial stage of a pipeline, which whichever thread of a pool is free may run. */
static bool is_passed_around(const struct examiner *examiner)
{
	const struct diagnosis *diagnosis = &examiner->latest;
	const struct dependencies *dependencies = examiner->dependencies;
	uint32_t group = dependencies_group(dependencies, diagnosis->culprit);

	for (guint i = 0; i < examiner->run->trace->locations->len; i++)
		if (i != diagnosis->culprit && dependencies_group(dependencies, i) == group &&
		    examiner->in_thread[i] > 0)
			return false;
	return diagnosis->critical > ONE_AT_A_TIME * diagnosis->total &&
	       dependencies->awaited[diagnosis->culprit].count >= LEAST_HABIT;
}

static void offer(struct diagnosis *diagnosis, enum remedy remedy, double estimate)
{
	diagnosis->remedy = remedy;
	diagnosis->estimate = estimate;
}

static void compare_with_peers(struct examiner *examiner, const struct lane *median,
			       struct sums sums)
{
	struct diagnosis *diagnosis = &examiner->latest;
	const struct lane *heaviest = lane_of(examiner, diagnosis->culprit);
	double if_spread = diagnosis->critical - diagnosis->total / diagnosis->peers;
	bool has_no_more_work = heaviest->total - heaviest->preempted <
				CLEARLY_MORE * (median->total - median->preempted);

	if (sums.excess >= if_spread / 2 && has_no_more_work &&
	    heaviest->preempted - median->preempted > (heaviest->total - median->total) / 2)
		offer(diagnosis, REMEDY_GIVE_CPU, sums.excess);
	else if (sums.excess >= if_spread / 2)
		offer(diagnosis, REMEDY_LEVEL, sums.excess);
	else if (is_passed_around(examiner))
		offer(diagnosis, REMEDY_SPEED_UP, diagnosis->critical);
	else if (sums.preempted / diagnosis->peers < PREEMPTED_SHARE * if_spread)
		offer(diagnosis, REMEDY_SPREAD, if_spread);
}

/* A kernel is the work that the job is there for. It is a fault only where other ranks have less.
 */
static void judge_device_work(struct examiner *examiner, struct sums sums)
{
	struct diagnosis *diagnosis = &examiner->latest;

	if (diagnosis->peers > 1 &&
	    sums.excess >= (diagnosis->critical - diagnosis->total / diagnosis->peers) / 2)
		offer(diagnosis, REMEDY_LEVEL, sums.excess);
	else if (diagnosis->peers > 1)
		offer(diagnosis, REMEDY_SPREAD,
		      diagnosis->critical - diagnosis->total / diagnosis->peers);
	else if (examiner->run->trace->ranks->len > 1)
		offer(diagnosis, REMEDY_SPEED_UP, diagnosis->critical);
}

/* In a job that relies on GPUs, host work that all ranks have is no better for being even. */
static bool starves_gpu(const struct examiner *examiner)
{
	const struct diagnosis *diagnosis = &examiner->latest;
	const struct process *process = run_location(examiner->run, diagnosis->culprit)->process;

	return (double)examiner->on_gpu[process->index] >
		       LEAST_WORK_SHARE * (double)examiner->path_length &&
	       (diagnosis->remedy == REMEDY_SPEED_UP ||
		diagnosis->estimate < diagnosis->critical / 4);
}

struct diagnosis examiner_diagnose(struct examiner *examiner, const struct suspect *suspect,
				   const bool *taken)
{
	struct diagnosis *diagnosis = &examiner->latest;
	double outside_teams = add_up(examiner, suspect, taken);

	if (diagnosis->critical <= 0)
		return *diagnosis;
	find_culprit(examiner);
	find_peers(examiner);

	const struct lane *median = median_peer(examiner);
	diagnosis->typical = median->total;

	struct sums sums = sum_lanes(examiner);
	uint32_t team = examiner->run->threads[diagnosis->culprit].team_size,
		 ranks = examiner->run->trace->ranks->len;
	bool is_serial = team > 1 && (outside_teams * SERIAL_SLACK >= diagnosis->total ||
				      sums.in_process <= SERIAL_SLACK * MAX(diagnosis->most,
									    diagnosis->critical));
	double if_shared = is_serial ? diagnosis->critical * (team - 1) / team : 0;
	bool ranks_differ = ranks > 1 && (2 * sums.processes <= ranks ||
					  (diagnosis->peers <= ranks && sums.excess > if_shared));

	if (location_is_stream(run_location(examiner->run, diagnosis->culprit))) {
		judge_device_work(examiner, sums);
		return *diagnosis;
	}
	if (is_serial && !ranks_differ) {
		diagnosis->peers = team;
		diagnosis->heavy_processes = sums.processes;
		offer(diagnosis, REMEDY_SHARE, if_shared);
	} else if (diagnosis->peers > 1) {
		compare_with_peers(examiner, median, sums);
	} else if (holds_others_back(examiner)) {
		offer(diagnosis, REMEDY_SPEED_UP, diagnosis->critical);
	}
	if (starves_gpu(examiner))
		offer(diagnosis, REMEDY_FEED_GPU, diagnosis->critical);
	return *diagnosis;
}

double examiner_part_removed(const struct examiner *examiner, uint32_t location)
{
	const struct diagnosis *diagnosis = &examiner->latest;
	double total = lane_of(examiner, location)->total;

	if (diagnosis->remedy == REMEDY_SHARE)
		return 1 - 1.0 / diagnosis->peers;
	if (diagnosis->remedy == REMEDY_LEVEL || diagnosis->remedy == REMEDY_GIVE_CPU)
		return total > diagnosis->typical ? 1 - diagnosis->typical / total : 0;
	return 1;
}

bool examiner_is_peer(const struct examiner *examiner, uint32_t location)
{
	return lane_of(examiner, location)->is_peer;
}
