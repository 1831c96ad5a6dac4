#include "tools/analyse/parts.h"

#include "tools/otf2/read/kernel_events.h"

static void add_relating_parts(struct parts *parts, const struct launches *launches)
{
	struct run *run = parts->run;

	parts->io = io_new(run);
	parts->series = series_set_new(run);
	parts->counts = counts_new(run, &parts->profile->attribution);
	if (run->trace->contexts->len && !run->trace->is_sampled_by_default)
		parts->lateness = lateness_new(run);
	parts->dependencies = dependencies_new(run);
	parts->waits =
		waits_new(run, launches, parts->lateness ? parts->lateness->stretches : NULL);
	parts->traffic = traffic_new(parts->waits, parts->dependencies, parts->timeline);
	parts->collectives = collectives_new(parts->waits, parts->dependencies);
	parts->wakes = wakes_new(parts->waits, parts->dependencies);
	if (run->trace->has_streams)
		parts->devices = devices_new(run);
	parts->locks = locks_new(run, parts->dependencies);
	parts->lifetimes = lifetimes_new(parts->waits, parts->dependencies);
	parts->last_calls = last_calls_new(run);
	parts->mixes = mixes_new();
	parts->work = work_new(parts->profile, &parts->polling, parts->locks, parts->mixes);
}

void parts_init(struct parts *parts, struct trace *trace, const struct selection *selection,
		const struct launches *launches, enum analysis_level level)
{
	struct run *run = run_new(trace, selection);

	*parts = (struct parts){ run, profile_new(run), lineage_new(run) };
	parts->helpers = helpers_new(run, parts->lineage);
	if (level >= ANALYSE_TIMELINE)
		parts->timeline = timeline_new(run, &parts->profile->attribution);
	parts->system = system_new(run, parts->timeline);
	if (level >= ANALYSE_ALL)
		add_relating_parts(parts, launches);
}

void parts_clear(struct parts *parts)
{
	g_clear_pointer(&parts->work, work_free);
	g_clear_pointer(&parts->mixes, mixes_free);
	g_clear_pointer(&parts->last_calls, last_calls_free);
	g_clear_pointer(&parts->lifetimes, lifetimes_free);
	g_clear_pointer(&parts->locks, locks_free);
	g_clear_pointer(&parts->devices, devices_free);
	g_clear_pointer(&parts->wakes, wakes_free);
	g_clear_pointer(&parts->collectives, collectives_free);
	g_clear_pointer(&parts->traffic, traffic_free);
	g_clear_pointer(&parts->waits, waits_free);
	g_clear_pointer(&parts->dependencies, dependencies_free);
	g_clear_pointer(&parts->lateness, lateness_free);
	g_clear_pointer(&parts->counts, counts_free);
	g_clear_pointer(&parts->series, series_set_free);
	g_clear_pointer(&parts->io, io_free);
	g_clear_pointer(&parts->timeline, timeline_free);
	system_free(parts->system);
	helpers_free(parts->helpers);
	lineage_free(parts->lineage);
	profile_free(parts->profile);
	run_free(parts->run);
}

/* Most events of most traces are these, and they concern only where the time goes. */
static inline bool is_own_call(const struct event *event)
{
	if (event->kind > EVENT_LEAVE || event->frame->region->activity != ACTIVITY_COMPUTE)
		return false;
	return event->kind == EVENT_ENTER ||
	       (event->frame->region->paradigm != OTF2_PARADIGM_OPENMP && !event->leave.inferred &&
		!event->leave.started && !event->leave.awaited);
}

static void relate_event(struct parts *parts, const struct event *event)
{
	traffic_add(parts->traffic, event);
	collectives_add(parts->collectives, event);
	if (!run_is_library_work(parts->run, event->location, run_node(parts->run, event))) {
		locks_add(parts->locks, event);
		wakes_add(parts->wakes, event);
	}
	io_add(parts->io, event);
	gaps_add(&parts->gaps, parts->run, event);
	last_calls_add(parts->last_calls, event);
	if (event->kind == EVENT_LEAVE)
		lifetimes_add(parts->lifetimes, event);
	else if (event->kind == EVENT_METRIC && !event_is_cpu_state(event))
		series_set_add(parts->series, event);
}

static void take_event(const struct event *event, void *data)
{
	struct parts *parts = data;
	bool is_own = is_own_call(event);

	profile_add(parts->profile, event);
	if (parts->timeline)
		timeline_add(parts->timeline, event);
	if (parts->counts)
		counts_add(parts->counts, event);
	if (parts->work && !is_own)
		polling_add(&parts->polling, parts->run, event);
	if (parts->work)
		work_add(parts->work, event);
	if (parts->devices)
		device_steps_add(&parts->devices->steps, event);
	if (is_own || event->kind == EVENT_ENTER)
		return;
	lineage_add(parts->lineage, event);
	helpers_add(parts->helpers, event);
	parts->run->has_gaps |=
		event->frame && event->frame->region == parts->run->trace->unrecorded;
	if (event->kind == EVENT_METRIC || event->kind == EVENT_PARAMETER)
		system_add(parts->system, event);
	else if (event->kind == EVENT_SAMPLE)
		crowding_add(&parts->crowding, parts->run, event);
	if (parts->work)
		relate_event(parts, event);
}

static bool read_thread(struct parts *parts, const struct location *location, struct progress *bar,
			GError **error)
{
	uint64_t records = 0;

	profile_begin_thread(parts->profile, location);
	helpers_begin_thread(parts->helpers, location);
	parts->polling = (struct polling){ 0 };
	if (parts->counts)
		counts_begin_thread(parts->counts);

	bool whole =
		events_read(parts->run->trace, location, take_event, parts, bar, &records, error);
	parts->run->records += records;
	if (parts->counts)
		counts_end_thread(parts->counts);
	helpers_end_thread(parts->helpers);
	if (parts->devices)
		device_steps_end_thread(&parts->devices->steps);
	if (parts->work)
		work_end_thread(parts->work);
	profile_end_thread(parts->profile);
	system_end_thread(parts->system);
	if (parts->timeline)
		timeline_end_thread(parts->timeline);
	return whole;
}

bool parts_read(struct parts *parts, const struct process *process, struct progress *bar,
		GError **error)
{
	for (guint i = 0; i < process->locations->len; i++)
		if (!read_thread(parts, process->locations->pdata[i], bar, error))
			return false;
	profile_end_process(parts->profile, process);
	return true;
}

void parts_share(struct parts *parts, struct share *share)
{
	share_paths(share);
	share_run(share);
	profile_share(parts->profile, share);
	if (!parts->work)
		return;
	lineage_share(parts->lineage, share);
	system_share(parts->system, share);
	io_share(parts->io, share);
	gaps_share(&parts->gaps, share);
	series_set_share(parts->series, share);
	if (parts->counts)
		counts_share(parts->counts, share);
	traffic_share(parts->traffic, share);
	collectives_share(parts->collectives, share);
	wakes_share(parts->wakes, share);
	if (parts->devices)
		device_steps_share(&parts->devices->steps, share);
	lifetimes_share(parts->lifetimes, share);
	last_calls_share(parts->last_calls, share);
	dependencies_share(parts->dependencies, share, parts->mixes->all->len);

	g_autoptr(GPtrArray) locks = locks_share(parts->locks, share);
	mixes_share(parts->mixes, share, locks);
}

bool parts_relate_threads(struct parts *parts, GError **error)
{
	if (!traffic_finish(parts->traffic, error) ||
	    !collectives_finish(parts->collectives, error) || !wakes_finish(parts->wakes, error) ||
	    !locks_finish(parts->locks, error) || !io_find_repeats(parts->io, error))
		return false;
	if (parts->devices && !devices_finish(parts->devices, parts->waits, parts->dependencies,
					      parts->timeline, error))
		return false;
	lifetimes_finish(parts->lifetimes, parts->lineage);
	waits_finish(parts->waits);
	return true;
}

struct results parts_results(const struct parts *parts)
{
	return (struct results){ parts->run,
				 parts->profile,
				 parts->io,
				 parts->system,
				 &parts->gaps,
				 parts->waits,
				 parts->traffic,
				 parts->collectives,
				 parts->locks,
				 parts->last_calls,
				 parts->devices ? &parts->devices->uses : NULL };
}
