#include "tools/analyse/analysis.h"

#include "tools/analyse/causes/critical_path.h"
#include "tools/analyse/causes/lateness.h"
#include "tools/analyse/findings/gaps.h"
#include "tools/analyse/profile/counts.h"
#include "tools/analyse/profile/helpers.h"
#include "tools/analyse/profile/io.h"
#include "tools/analyse/profile/launches.h"
#include "tools/analyse/profile/profile.h"
#include "tools/analyse/profile/series.h"
#include "tools/analyse/profile/share.h"
#include "tools/analyse/profile/system.h"
#include "tools/analyse/profile/timeline.h"
#include "tools/analyse/waits/collectives.h"
#include "tools/analyse/waits/lineage.h"
#include "tools/analyse/waits/locks.h"
#include "tools/analyse/waits/traffic.h"
#include "tools/analyse/waits/waits.h"
#include "tools/otf2/read/kernel_events.h"

static struct analysis *analysis_new(struct trace *trace, const struct selection *selection,
				     enum analysis_level level)
{
	struct analysis *analysis = g_new0(struct analysis, 1);

	*analysis = (struct analysis){ trace, selection, level, .tree = calltree_new(trace) };
	analysis->threads = g_new0(struct thread_summary, trace->locations->len);
	for (guint i = 0; i < trace->locations->len; i++) {
		const struct location *location = trace->locations->pdata[i];

		analysis->threads[i].location = location;
		analysis->threads[i].selected = selection_has(selection, location->process);
	}
	analysis->profile = profile_new(analysis);
	analysis->lineage = lineage_new(analysis);
	analysis->helpers = helpers_new(analysis);
	analysis->system = system_new(analysis);
	if (level >= ANALYSE_ALL) {
		analysis->critical_path = critical_path_new(analysis);
		analysis->waits = waits_new(analysis);
		analysis->traffic = traffic_new(analysis);
		analysis->collectives = collectives_new(analysis);
		analysis->locks = locks_new(analysis);
		analysis->io = io_new(analysis);
		analysis->gaps = gaps_new(analysis);
		analysis->series = series_set_new(analysis);
		analysis->counts = counts_new(analysis);
		analysis->lateness = trace->contexts->len ? lateness_new(analysis) : NULL;
	}
	if (level >= ANALYSE_TIMELINE)
		analysis->timeline = timeline_new(analysis);
	return analysis;
}

void analysis_free(struct analysis *analysis)
{
	if (!analysis)
		return;
	g_clear_pointer(&analysis->timeline, timeline_free);
	g_clear_pointer(&analysis->lateness, lateness_free);
	g_clear_pointer(&analysis->counts, counts_free);
	g_clear_pointer(&analysis->series, series_set_free);
	g_clear_pointer(&analysis->gaps, gaps_free);
	g_clear_pointer(&analysis->io, io_free);
	g_clear_pointer(&analysis->locks, locks_free);
	g_clear_pointer(&analysis->collectives, collectives_free);
	g_clear_pointer(&analysis->traffic, traffic_free);
	g_clear_pointer(&analysis->waits, waits_free);
	g_clear_pointer(&analysis->critical_path, critical_path_free);
	system_free(analysis->system);
	if (!analysis->whole)
		g_clear_pointer(&analysis->launches, launches_free);
	helpers_free(analysis->helpers);
	lineage_free(analysis->lineage);
	profile_free(analysis->profile);
	calltree_free(analysis->tree);
	g_free(analysis->threads);
	g_free(analysis);
}

/* Most events of most traces are these, and they concern only the profile and the timeline. */
static inline bool is_plain_call(const struct event *event)
{
	if (event->kind == EVENT_ENTER)
		return true;
	return event->kind == EVENT_LEAVE && event->frame->region->activity == ACTIVITY_COMPUTE &&
	       event->frame->region->paradigm != OTF2_PARADIGM_OPENMP && !event->leave.inferred &&
	       !event->leave.started && !event->leave.awaited;
}

static void take_event(const struct event *event, void *data)
{
	struct analysis *analysis = data;

	profile_add(analysis->profile, event);
	if (analysis->timeline)
		timeline_add(analysis->timeline, event);
	if (analysis->counts)
		counts_add(analysis->counts, event);
	if (is_plain_call(event))
		return;
	lineage_add(analysis->lineage, event);
	helpers_add(analysis->helpers, event);
	analysis->has_gaps |= event->frame && event->frame->region == analysis->trace->unrecorded;
	if (event->kind == EVENT_METRIC || event->kind == EVENT_PARAMETER)
		system_add(analysis->system, event);
	if (analysis->level == ANALYSE_PROFILE)
		return;
	traffic_add(analysis->traffic, event);
	collectives_add(analysis->collectives, event);
	if (!analysis_is_library_work(analysis, event->location, analysis_node(analysis, event)))
		locks_add(analysis->locks, event);
	io_add(analysis->io, event);
	gaps_add(analysis->gaps, event);
	if (event->kind == EVENT_METRIC && !event_is_cpu_state(event))
		series_set_add(analysis->series, event);
}

static bool read_process(struct analysis *analysis, const struct process *process,
			 struct progress *bar, GError **error)
{
	for (guint i = 0; i < process->locations->len; i++) {
		const struct location *location = process->locations->pdata[i];
		uint64_t records = 0;

		profile_begin_thread(analysis->profile, location);
		helpers_begin_thread(analysis->helpers, location);
		if (analysis->counts)
			counts_begin_thread(analysis->counts);
		bool whole = events_read(analysis->trace, location, take_event, analysis, bar,
					 &records, error);
		if (analysis->counts)
			counts_end_thread(analysis->counts);
		helpers_end_thread(analysis->helpers);
		profile_end_thread(analysis->profile);
		system_end_thread(analysis->system);
		if (analysis->timeline)
			timeline_end_thread(analysis->timeline);
		if (!whole)
			return false;
		analysis->records += records;
	}
	profile_end_process(analysis->profile, process);
	return true;
}

static bool read_range(struct analysis *analysis, struct process_range range, GError **error)
{
	const struct trace *trace = analysis->trace;
	struct progress *bar = progress_start("reading", trace->file_bytes);
	bool whole = true;

	for (guint i = range.first; whole && i < range.end; i++)
		whole = read_process(analysis, trace->processes->pdata[i], bar, error);
	progress_finish(bar);
	return whole;
}

/* The profile of `range` alone, packed; or NULL. */
static struct packet *read_part(const struct analysis *analysis, struct process_range range,
				GError **error)
{
	struct analysis *part = analysis_new(analysis->trace, analysis->selection, ANALYSE_PROFILE);
	struct packet *packet = read_range(part, range, error) ? packet_new() : NULL;

	if (packet)
		share_carry_profile(packet, part, range);
	analysis_free(part);
	return packet;
}

/* Returns false in a helper, whose part is then with the leader. */
static bool read_shared(struct analysis *analysis, const struct ranks *ranks, GError **error)
{
	g_autoptr(GArray) all = share_ranges(analysis->trace, ranks->count);
	const struct process_range *ranges = (const struct process_range *)all->data;
	g_autoptr(GError) failure = NULL;
	AUTO_PACKET own = read_part(analysis, ranges[ranks->own], &failure);

	if (!ranks_succeed(ranks, failure, error))
		return false;
	if (!ranks_lead(ranks)) {
		ranks_send(ranks, 0, own);
		return false;
	}
	for (uint32_t rank = 0; rank < ranks->count; rank++) {
		AUTO_PACKET part = rank ? ranks_receive(ranks, rank) : g_steal_pointer(&own);

		part->received = true;
		share_carry_profile(part, analysis, ranges[rank]);
	}
	return true;
}

static void measure_run(struct analysis *analysis)
{
	uint64_t begin = UINT64_MAX, end = 0;

	for (guint i = 0; i < analysis->trace->locations->len; i++) {
		const struct thread_summary *thread = &analysis->threads[i];

		if (!thread->selected || !thread->has_events)
			continue;
		begin = MIN(begin, thread->begin);
		end = MAX(end, thread->end);
		if (thread->is_helper)
			continue;
		analysis->thread_time +=
			selection_overlap(analysis->selection, thread->begin, thread->end) -
			thread->suspended;
		analysis->unknown_time += thread->spent[ACTIVITY_UNKNOWN];
		analysis->hidden_activities |= thread->location->process->hidden_activities;
	}
	analysis->begin = selection_clamp(analysis->selection, MIN(begin, end));
	analysis->end = selection_clamp(analysis->selection, end);
}

static bool relate_threads(struct analysis *analysis, GError **error)
{
	if (!traffic_finish(analysis->traffic, error) ||
	    !collectives_finish(analysis->collectives, error) ||
	    !locks_finish(analysis->locks, error))
		return false;
	waits_finish(analysis->waits);
	lineage_add_dependencies(analysis->lineage);
	if (analysis->whole)
		return critical_path_finish(analysis->critical_path, error);
	return (launches_are_apart(analysis)
			? launches_analyse(analysis, error)
			: critical_path_finish(analysis->critical_path, error)) &&
	       (!analysis->lateness || lateness_finish(analysis->lateness, error));
}

/* Frees the analysis and returns NULL if it, or the reading before it, failed. */
static struct analysis *conclude(struct analysis *analysis, bool was_read, GError **error)
{
	measure_run(analysis);
	if (!was_read || (analysis->level >= ANALYSE_ALL && !relate_threads(analysis, error))) {
		analysis_free(analysis);
		return NULL;
	}
	calltree_finish(analysis->tree);
	profile_finish(analysis->profile);
	return analysis;
}

struct analysis *analysis_run_part(struct analysis *whole, const struct selection *selection,
				   const bool *needed, GError **error)
{
	const GPtrArray *processes = whole->trace->processes;
	struct analysis *part = analysis_new(whole->trace, selection, ANALYSE_ALL);
	bool was_read = true;

	part->whole = whole;
	part->launches = whole->launches;
	g_clear_pointer(&part->lateness, lateness_free);
	for (guint i = 0; was_read && i < processes->len; i++)
		was_read = !needed[i] || read_process(part, processes->pdata[i], NULL, error);
	return conclude(part, was_read, error);
}

struct analysis *analysis_run(struct trace *trace, const struct selection *selection,
			      enum analysis_level level, const struct ranks *ranks, GError **error)
{
	struct analysis *analysis = analysis_new(trace, selection, level);
	bool whole =
		ranks && level == ANALYSE_PROFILE
			? read_shared(analysis, ranks, error)
			: read_range(analysis, (struct process_range){ 0, trace->processes->len },
				     error);

	analysis->launches = launches_new(trace);
	return conclude(analysis, whole, error);
}

bool analysis_is_library_work(const struct analysis *analysis, const struct location *location,
			      const struct call_node *node)
{
	return node->owner != node ||
	       (analysis->threads[location->index].is_helper && location->process->rank != NO_RANK);
}

double analysis_share(const struct analysis *analysis, uint64_t time)
{
	uint64_t known = analysis->thread_time - analysis->unknown_time;

	return known ? MIN(1, (double)time / (double)known) : 0;
}

char *analysis_thread_label(const struct analysis *analysis, uint32_t index)
{
	const struct location *location = analysis_location(analysis, index);
	const struct process *process = location->process;

	if (location->type == OTF2_LOCATION_TYPE_METRIC)
		return g_strdup_printf("%s of %s", location->name, process->host);
	if (analysis->trace->processes->len == 1 && process->rank == NO_RANK)
		return g_strdup_printf("thread %u", location->thread);
	if (location->thread == 0)
		return g_strdup(process->label);
	return g_strdup_printf("%s thread %u", process->label, location->thread);
}
