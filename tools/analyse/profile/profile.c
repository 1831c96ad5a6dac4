#include "tools/analyse/profile/profile.h"

#include "tools/analyse/profile/unseen_calls.h"

#include <string.h>

static struct region_times region_times_new(const struct trace *trace)
{
	return (struct region_times){ g_new0(uint64_t, trace->regions->len),
				      g_array_new(FALSE, FALSE, sizeof(uint32_t)) };
}

struct profile *profile_new(struct run *run)
{
	struct profile *profile = g_new0(struct profile, 1);

	profile->run = run;
	profile->regions = g_new0(struct region_profile, run->trace->regions->len);
	profile->of_thread = region_times_new(run->trace);
	profile->of_process = region_times_new(run->trace);
	return profile;
}

void profile_free(struct profile *profile)
{
	g_free(profile->of_thread.time);
	g_free(profile->of_process.time);
	g_array_unref(profile->of_thread.used);
	g_array_unref(profile->of_process.used);
	g_free(profile->regions);
	g_free(profile);
}

void profile_begin_thread(struct profile *profile, const struct location *location)
{
	profile->thread = &profile->run->threads[location->index];
	profile->open_forks = profile->open_teams = 0;
	profile->in_teams = 0;
	profile->work_ended = false;
	memset(profile->spent_before_work, 0, sizeof(profile->spent_before_work));
	attribution_begin(&profile->attribution, profile->run->tree, profile->run->trace, location);
}

static void begin_work(struct profile *profile, uint64_t time)
{
	attribution_settle(&profile->attribution);
	profile->thread->work_begin = time;
	memcpy(profile->spent_before_work, profile->attribution.spent,
	       sizeof(profile->spent_before_work));
}

static void end_work(struct profile *profile, uint64_t time)
{
	if (profile->work_ended)
		return;
	attribution_settle(&profile->attribution);
	profile->work_ended = true;
	profile->thread->work_end = time;
	for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
		profile->thread->work_spent[activity] =
			profile->attribution.spent[activity] - profile->spent_before_work[activity];
}

static void follow_phases(struct profile *profile, const struct event *event, uint64_t clock)
{
	enum call_kind kind = run_node(profile->run, event)->place->kind;

	if (event->kind == EVENT_TEAM_BEGIN && event->thread.group)
		profile->thread->team_size =
			MAX(profile->thread->team_size, event->thread.group->size);
	if (event->kind == EVENT_LEAVE && kind == CALL_MPI_INIT && !profile->work_ended) {
		begin_work(profile, event->time);
		profile->thread->init_begin = event->frame->entered;
		profile->thread->started_mpi = true;
	} else if (event->kind == EVENT_ENTER && kind == CALL_MPI_FINALIZE) {
		end_work(profile, event->time);
	} else if (event->kind == EVENT_LEAVE && kind == CALL_MPI_FINALIZE &&
		   !event->leave.inferred) {
		profile->thread->finalize_end = event->time;
	} else if (event->kind == EVENT_TEAM_FORK) {
		profile->open_forks++;
	} else if (event->kind == EVENT_TEAM_JOIN && profile->open_forks) {
		profile->open_forks--;
	} else if (event->kind == EVENT_TEAM_BEGIN && profile->open_teams++ == 0) {
		profile->thread->is_team_worker |= !profile->open_forks && event->location->thread;
		profile->team_began = clock;
	} else if (event->kind == EVENT_TEAM_END && profile->open_teams &&
		   --profile->open_teams == 0) {
		profile->in_teams += clock - profile->team_began;
	}
}

void profile_add(struct profile *profile, const struct event *event)
{
	const struct selection *selection = profile->run->selection;
	struct thread_summary *thread = profile->thread;
	uint64_t clock = selection_clamp(selection, event->time);

	if (!thread->has_events) {
		thread->has_events = true;
		thread->begin = thread->init_begin = thread->work_begin = event->time;
	}
	thread->end = event->time;
	profile->attribution.idle = profile_thread_is_idle(profile);
	attribution_step(&profile->attribution, event, clock,
			 clock == event->time && !event->location->process->is_attached);
	if (event->kind > EVENT_LEAVE || event->frame->region->activity == ACTIVITY_MPI)
		follow_phases(profile, event, clock);
}

static void add_time(struct region_times *times, uint32_t region, uint64_t time)
{
	if (time && !times->time[region])
		g_array_append_val(times->used, region);
	times->time[region] += time;
}

/* A launcher's calls are its own, but those of the MPI library's threads would pass for a rank's.
 */
static bool is_of_mpi(const struct thread_summary *thread)
{
	return thread->is_helper && thread->location->process->rank != NO_RANK &&
	       !thread->location->is_of_driver && !location_is_beside_threads(thread->location);
}

static void take_node(struct call_node *node, void *data)
{
	struct profile *profile = data;

	if (!profile->thread->selected || is_of_mpi(profile->thread) ||
	    profile->thread->location->is_of_driver)
		return;
	/* A worker between teams is not running the program's code. */
	if (!node->parent)
		node->pending.exclusive -= MIN(node->pending.exclusive, profile->thread->idle);
	if (!profile->thread->is_team_worker &&
	    !location_is_beside_threads(profile->thread->location))
		node->totals.before += node->pending.before;
	node->totals.calls += node->pending.calls;
	node->totals.exclusive += node->pending.exclusive;
	if (node->region)
		add_time(&profile->of_thread, node->owner->region->index, node->pending.exclusive);
}

static void spread_add(struct spread *spread, uint64_t time, uint32_t member)
{
	spread->least = spread->members++ ? MIN(spread->least, time) : time;
	spread->sum += time;
	if (time > spread->most) {
		spread->most = time;
		spread->most_member = member;
	}
}

static void set_idle_aside(struct profile *profile)
{
	struct thread_summary *thread = profile->thread;
	uint64_t life = selection_overlap(profile->run->selection, thread->begin, thread->end);

	if (profile->open_teams)
		profile->in_teams += profile->attribution.clock - profile->team_began;
	thread->idle = MIN(life - profile->in_teams, thread->spent[ACTIVITY_COMPUTE]);
	thread->spent[ACTIVITY_COMPUTE] -= thread->idle;
	thread->work_spent[ACTIVITY_COMPUTE] -=
		MIN(thread->idle, thread->work_spent[ACTIVITY_COMPUTE]);
}

/* Nothing says when such calls were made, so they belong only to the run as a whole. */
static void add_counted_calls(struct profile *profile)
{
	const struct selection *selection = profile->run->selection;
	const struct thread_summary *thread = profile->thread;
	GArray *list = thread->location->counted_calls;
	bool is_whole = selection->from <= thread->begin && selection->to >= thread->end;

	if (!thread->selected || selection->from > thread->end || selection->to < thread->begin)
		return;
	for (guint i = 0; i < list->len; i++) {
		const struct counted_calls *counted = &g_array_index(list, struct counted_calls, i);
		struct region_profile *region = &profile->regions[counted->region->index];

		region->unplaced_calls += is_whole ? 0 : counted->calls;
		region->counted_calls += is_whole ? counted->calls : 0;
		region->calls += is_whole ? counted->calls : 0;
	}
}

static void set_gaps_aside(struct profile *profile)
{
	struct thread_summary *thread = profile->thread;

	thread->idle = calltree_node(profile->run->tree, 0)->pending.exclusive;
	thread->spent[ACTIVITY_COMPUTE] -= MIN(thread->idle, thread->spent[ACTIVITY_COMPUTE]);
}

static void give_all_to(struct thread_summary *thread, enum activity library)
{
	uint64_t time = 0;

	for (int activity = 0; activity < ACTIVITY_UNKNOWN; activity++) {
		time += thread->spent[activity];
		thread->spent[activity] = 0;
	}
	thread->spent[library] = time;
}

void profile_end_thread(struct profile *profile)
{
	struct thread_summary *thread = profile->thread;
	struct region_times *times = &profile->of_thread;

	end_work(profile, thread->end);
	attribution_settle(&profile->attribution);
	memcpy(thread->spent, profile->attribution.spent, sizeof(thread->spent));
	thread->suspended = profile->attribution.suspended;
	if (thread->is_team_worker)
		set_idle_aside(profile);
	if (is_of_mpi(thread))
		give_all_to(thread, ACTIVITY_MPI);
	else if (thread->location->is_of_driver)
		give_all_to(thread, ACTIVITY_GPU);
	else if (location_is_beside_threads(thread->location))
		set_gaps_aside(profile);
	unseen_calls_set_aside(thread, profile->attribution.touched);
	attribution_end(&profile->attribution, take_node, profile);
	add_counted_calls(profile);

	for (guint i = 0; i < times->used->len; i++) {
		uint32_t region = g_array_index(times->used, uint32_t, i);

		spread_add(&profile->regions[region].over_threads, times->time[region],
			   thread->location->index);
		add_time(&profile->of_process, region, times->time[region]);
		times->time[region] = 0;
	}
	g_array_set_size(times->used, 0);
}

void profile_end_process(struct profile *profile, const struct process *process)
{
	const struct run *run = profile->run;
	struct region_times *times = &profile->of_process;
	bool is_rank = process->rank != NO_RANK;

	profile->run->ranks += is_rank && selection_has(run->selection, process);
	for (guint i = 0; i < times->used->len; i++) {
		uint32_t region = g_array_index(times->used, uint32_t, i);

		if (is_rank || !run->trace->ranks->len)
			spread_add(&profile->regions[region].over_processes, times->time[region],
				   process->index);
		times->time[region] = 0;
	}
	g_array_set_size(times->used, 0);
}

void profile_finish(struct profile *profile)
{
	const struct calltree *tree = profile->run->tree;
	/* By region: how many of its calls are open on the path being visited. */
	g_autofree uint32_t *open = g_new0(uint32_t, profile->run->trace->regions->len);
	const struct call_node *last = calltree_node(tree, 0), *node = last;
	uint32_t depth = 0;

	while ((node = calltree_next(node, true, &depth))) {
		struct region_profile *region = &profile->regions[node->region->index];

		for (; last != node->parent; last = last->parent)
			open[last->region->index]--;
		if (open[node->region->index]++ == 0 && node->owner == node)
			region->inclusive += node->inclusive;
		if (node->owner == node)
			region->calls += node->totals.calls;
		profile->regions[node->owner->region->index].exclusive += node->totals.exclusive;
		last = node;
	}
}

struct spread profile_spread(const struct profile *profile, const struct region *region)
{
	struct spread spread = profile->regions[region->index].over_processes;

	if (spread.members && spread.members < profile->run->ranks) {
		spread.members = profile->run->ranks;
		spread.least = 0;
	}
	return spread;
}

static void carry_spread(struct packet *packet, struct spread *spread)
{
	struct spread part = *spread;

	packet_value(packet, part);
	if (!packet->received || !part.members)
		return;
	spread->least = spread->members ? MIN(spread->least, part.least) : part.least;
	spread->members += part.members;
	spread->sum += part.sum;
	if (part.most > spread->most) {
		spread->most = part.most;
		spread->most_member = part.most_member;
	}
}

void profile_share(struct profile *profile, struct share *share)
{
	struct packet *packet = share->delivery.packet;

	for (guint i = 0; i < profile->run->trace->regions->len; i++) {
		packet_sum(packet, &profile->regions[i].calls);
		packet_sum(packet, &profile->regions[i].counted_calls);
		packet_sum(packet, &profile->regions[i].unplaced_calls);
		carry_spread(packet, &profile->regions[i].over_processes);
		carry_spread(packet, &profile->regions[i].over_threads);
	}
}
