#include "tools/analyse/findings/delays.h"

#include "tools/analyse/findings/slow_io.h"
#include "tools/base/collections.h"
#include "tools/base/text.h"

#include <string.h>

/* The long waits are counted only if they make up this part of all. */
#define STALLS_SHARE 0.7

enum {
	/* Waiting that is less than this part of the most is not mentioned. */
	LEAST_PART = 20,
	LONGEST_CHAIN = 3,
};

/* A fix on its way to becoming a finding. */
struct delay {
	struct finder *finder;
	const struct fix *fix;
	const struct location *culprit;
	GPtrArray *reliefs;         /* Those worth mentioning, the largest first. */
	const struct relief *chief; /* The first of them, or NULL. */
	struct finding finding;
};

static bool is_join(const struct relief *relief)
{
	return relief->kind == WAIT_FOR_END || relief->kind == WAIT_AT_FINALIZE;
}

/* Waiting for the end follows from any delay, so it is mentioned only where there is no other. */
static void choose_reliefs(struct delay *delay)
{
	const GPtrArray *all = delay->fix->reliefs;

	for (int joins = 0; joins <= 1 && !delay->reliefs->len; joins++) {
		for (guint i = 0; i < all->len && delay->reliefs->len < LONGEST_CHAIN; i++) {
			struct relief *relief = all->pdata[i];

			if (is_join(relief) == joins &&
			    (relief->kind == WAIT_GIL || !delay->fix->change.frees_gil) &&
			    relief->time >
				    ((const struct relief *)all->pdata[0])->time / LEAST_PART)
				g_ptr_array_add(delay->reliefs, relief);
		}
	}
	for (guint i = 0; i < delay->reliefs->len; i++) {
		const struct relief *relief = delay->reliefs->pdata[i];

		delay->finding.time += relief->time;
		g_hash_table_add(delay->finder->blamed, (void *)relief->place);
	}
	for (guint i = 0; i < all->len; i++) {
		const struct relief *relief = all->pdata[i];

		finder_explain(delay->finder, relief->place, relief->time);
	}
	delay->chief = delay->reliefs->len ? delay->reliefs->pdata[0] : NULL;
}

/* The locations, as uint32_t, that waited much in any of `count` reliefs. */
static GArray *list_waiters(const struct run *run, void *const *reliefs, guint count)
{
	GArray *waiters = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	g_autofree uint64_t *waited = g_new0(uint64_t, run->trace->locations->len);
	uint64_t most = 0;

	for (uint32_t location = 0; location < run->trace->locations->len; location++) {
		for (guint i = 0; i < count; i++)
			waited[location] +=
				((const struct relief *)reliefs[i])->by_location[location];
		most = MAX(most, waited[location]);
	}
	for (uint32_t location = 0; location < run->trace->locations->len; location++)
		if (waited[location] > most / LEAST_PART)
			g_array_append_val(waiters, location);
	return waiters;
}

/* It is a wait of a thread that the text names, at a call that the chain names. */
static void choose_moment(struct delay *delay)
{
	const struct run *run = delay->finder->run;
	g_autoptr(GArray) named = list_waiters(run, delay->reliefs->pdata, delay->reliefs->len);
	guint links =
		delay->fix->change.frees_gil ? MIN(delay->reliefs->len, 1) : delay->reliefs->len;
	struct instance best = { 0 };

	for (guint i = 0; i < links; i++) {
		const struct relief *relief = delay->reliefs->pdata[i];
		uint64_t most = 0;

		for (uint32_t location = 0; location < run->trace->locations->len; location++)
			most = MAX(most, relief->by_location[location]);
		for (guint n = 0; n < named->len; n++)
			if (relief->by_location[g_array_index(named, uint32_t, n)] >
			    most / LEAST_PART)
				instance_keep_better(
					&best,
					relief->instances[g_array_index(named, uint32_t, n)]);
	}
	delay->finding.moment = best.moment;
	if (best.moment.end)
		delay->finding.moment_cause = delay->finding.cause_process
						      ? delay->culprit
						      : run_location(run, best.cause);
}

/* A host and its streams wait in turn for one delay. The streams count where the finding is about
 * them, or where nobody else waited. */
static void keep_one_kind(const struct delay *delay, GArray *waiters)
{
	const struct run *run = delay->finder->run;
	uint32_t *all = (uint32_t *)waiters->data;
	bool wants_streams = delay->fix->diagnosis.remedy == REMEDY_FEED_GPU;
	guint kept = 0;

	for (guint i = 0; i < waiters->len; i++)
		if (location_is_stream(run_location(run, all[i])) == wants_streams)
			all[kept++] = all[i];
	if (kept)
		g_array_set_size(waiters, kept);
}

static const char *count_waiters(const struct delay *delay)
{
	const struct run *run = delay->finder->run;
	g_autoptr(GArray) waiters = list_waiters(run, delay->reliefs->pdata, delay->reliefs->len);
	guint ranks = 0, mains = 0;

	keep_one_kind(delay, waiters);
	for (guint i = 0; i < waiters->len; i++) {
		const struct thread_summary *thread =
			&run->threads[g_array_index(waiters, uint32_t, i)];

		ranks += thread_is_rank(thread);
		mains += thread->location->thread == 0;
	}
	if (waiters->len == 1 ||
	    location_is_stream(run_location(run, g_array_index(waiters, uint32_t, 0))))
		return finder_threads(delay->finder, waiters);
	return finder_say(delay->finder, "%u %s", waiters->len,
			  ranks == waiters->len   ? "ranks"
			  : mains == waiters->len ? "processes"

						  : "threads");
}

/* Tells start-up from the time loop, and one stall from a habit. */
static const char *how_often(const struct delay *delay)
{
	struct finder *finder = delay->finder;
	const struct relief *chief = delay->chief;
	g_autofree char *stalls = text_count(chief->stalls), *visits = text_count(chief->visits);

	if (is_join(chief) && chief->visits <= 1)
		return "at the end";
	if (chief->stall_time < chief->time * STALLS_SHARE)
		return "again and again";
	if (chief->is_at_start)
		return finder_say(finder, "%s, during start-up",
				  finder_times(finder, chief->stalls));
	if (chief->stalls <= 1)
		return finder_say(finder, "once, %s into the run",
				  finder_time(finder, delay->finding.moment.begin));
	/* Only these calls are known to the replay when they did not wait. */
	if (chief->kind > WAIT_THREAD_BARRIER || chief->kind == WAIT_LATE_RECEIVER ||
	    chief->kind == WAIT_FOR_EPOCH || chief->kind == WAIT_WINDOW_LOCK)
		return finder_times(finder, chief->stalls);
	return finder_say(finder, "in %s of %s steps", stalls, visits);
}

/* A slow stage that is a process of its own, and has no names inside. */
static bool is_whole_program(const struct delay *delay)
{
	const struct fix *fix = delay->fix;

	return fix->diagnosis.remedy == REMEDY_SPEED_UP && fix->function &&
	       suspects_is_unnamed(fix->function) && !delay->culprit->thread &&
	       delay->finder->run->trace->processes->len > 1;
}

static const char *name_work(const struct delay *delay)
{
	const struct fix *fix = delay->fix;

	if (is_whole_program(delay))
		return "The work";
	if (fix->function)
		return finder_function(delay->finder, fix->function);
	if (fix->place == fix->inner_call || fix->change.lock)
		return finder_place(delay->finder, fix->place);
	return finder_say(delay->finder, "The code before %s",
			  finder_place(delay->finder, fix->place));
}

static const char *name_culprits(const struct delay *delay)
{
	const struct diagnosis *diagnosis = &delay->fix->diagnosis;
	const char *first = finder_thread(delay->finder, diagnosis->culprit);
	const struct process *process = delay->culprit->process;

	if (diagnosis->remedy == REMEDY_SPEED_UP && diagnosis->peers > 1)
		return "one thread at a time";
	if (diagnosis->heavy_processes > 1)
		return finder_say(delay->finder, "%s and %u more", process->label,
				  diagnosis->heavy_processes - 1);
	if (diagnosis->heavy_lanes <= 1)
		return first;
	if (delay->finder->run->trace->processes->len > 1)
		return finder_say(delay->finder, "%u threads of %s", diagnosis->heavy_lanes,
				  process->label);
	return finder_say(delay->finder, "%s and %u more", first, diagnosis->heavy_lanes - 1);
}

static int earliest_first(const void *left, const void *right)
{
	const struct relief *a = *(struct relief *const *)left, *b = *(struct relief *const *)right;

	return (a->first - 1 > b->first - 1) - (a->first - 1 < b->first - 1);
}

static const char *describe_link(struct finder *finder, struct relief *relief)
{
	g_autoptr(GArray) waiters = list_waiters(finder->run, (void *const *)&relief, 1);
	const struct place *place = relief->place;
	const char *line = g_strrstr(place->site, " at "), *who = finder_threads(finder, waiters);

	if (relief->kind == WAIT_FOR_START || relief->kind == WAIT_FOR_LAUNCH || !place->region)
		return finder_say(finder, "%s idle", who);
	if (finder_is_own_site(place) || strstr(place->region->name, " @"))
		return finder_say(finder, "%s on %s", place->region->name, who);
	return finder_say(finder, "%s on %s (%s)", place->region->name, who,
			  line ? line + strlen(" at ") : finder_site(finder, place->site));
}

static const char *describe_chain(const struct delay *delay, const char *source)
{
	g_autoptr(GPtrArray) links = g_ptr_array_new();

	list_extend(links, delay->reliefs);
	/* Waits for the GIL at several lines do not follow from each other. */
	if (delay->fix->change.frees_gil && links->len)
		g_ptr_array_set_size(links, 1);
	g_ptr_array_sort(links, earliest_first);
	for (guint i = 0; i < links->len; i++)
		source = finder_say(delay->finder, "%s -> %s", source,
				    describe_link(delay->finder, links->pdata[i]));
	return links->len ? source : NULL;
}

/* A further sentence, or "". */
static const char *describe_inside(const struct delay *delay)
{
	const struct fix *fix = delay->fix;

	if (fix->inner_call && fix->inner_call != fix->place)
		return finder_say(delay->finder, " Most of that is %s.",
				  finder_place(delay->finder, fix->inner_call));
	if (fix->inner_function && !suspects_is_unnamed(fix->inner_function))
		return finder_say(delay->finder, " The largest part of that is %s.",
				  finder_function(delay->finder, fix->inner_function));
	if (fix->caller)
		return finder_say(delay->finder, " It is called from %s.",
				  finder_function(delay->finder, fix->caller));
	return "";
}

static const char *advice_for_work(const struct delay *delay, const char *otherwise)
{
	const struct place *call = delay->fix->inner_call;

	if (!call)
		return otherwise;
	if (call->activity == ACTIVITY_GPU)
		return "Keep its result for the next time, or do it while the GPU works.";
	return call->activity == ACTIVITY_SLEEP
		       ? "Sleep less, or wait for the event itself."
		       : "Do less I/O there, do it in parallel, or do it while the others compute.";
}

/* Where all meet, uneven work is the fault itself. Elsewhere the kind of wait says more. */
static void name_imbalance(struct delay *delay)
{
	const struct relief *chief = delay->chief;
	bool is_by_wait = chief && chief->kind < WAIT_FOR_DEVICE &&
			  !location_is_stream(delay->culprit) &&
			  (!wait_kind_is_meeting(chief->kind) || !delay->finding.cause);

	delay->finding.kind = is_by_wait ? wait_kind_key(chief->kind) : "load_imbalance";
	delay->finding.title = is_by_wait ? wait_kind_title(chief->kind) : "Load imbalance";
	if (is_by_wait)
		delay->finding.site = chief->place->site;
}

/* A further sentence, or "". */
static const char *name_funnel(struct delay *delay)
{
	const struct fix *fix = delay->fix;
	const struct place *call = fix->inner_call;
	const char *sentence =
		call && (call->activity == ACTIVITY_IO || call->kind == CALL_MPI_FILE_ALONE) &&
				fix->diagnosis.heavy_processes <= 1 && delay->finder->run->ranks > 1
			? slow_io_describe_funnel(delay->finder, delay->culprit->process,
						  (uint64_t)fix->diagnosis.most)
			: NULL;

	if (!sentence)
		return "";
	delay->finding.kind = "serial_io";
	delay->finding.title = "One rank does the I/O";
	delay->finding.advice = "Let each rank move its own part, through MPI-IO or parallel HDF5, "
				"or do the I/O while the others compute.";
	return sentence;
}

static const char *tell_level(struct delay *delay, const char *effect)
{
	struct finder *finder = delay->finder;
	const struct fix *fix = delay->fix;
	bool is_alone = fix->diagnosis.typical < fix->diagnosis.most / LEAST_PART;
	bool is_openmp = delay->chief && delay->chief->kind == WAIT_OPENMP_BARRIER;

	name_imbalance(delay);
	delay->finding.saving_if_spread = fix->saving_if_spread;
	delay->finding.advice = advice_for_work(
		delay, is_openmp  ? "Even out the threads' work, as with schedule(dynamic)."
		       : is_alone ? "Make it faster, do it less often, or share it out."
				  : "Share the work more evenly.");
	return finder_say(
		finder,
		"%s on %s %s. %s the run would end %s sooner%s. It took %s there, and %s.%s",
		name_work(delay), name_culprits(delay), effect,
		is_alone ? "Without it" : "With no more of it than the others have,",
		finder_saving(finder, fix->saving),
		fix->saving_if_spread ? finder_say(finder, "; with it spread evenly, %s",
						   finder_saving(finder, fix->saving_if_spread))
				      : ", but spreading it would save nothing",
		finder_time(finder, (uint64_t)fix->diagnosis.most),
		is_alone ? "next to none on most others"
			 : finder_say(finder, "typically %s on the others",
				      finder_time(finder, (uint64_t)fix->diagnosis.typical)),
		describe_inside(delay));
}

static const char *tell_spread(struct delay *delay, const char *effect)
{
	name_imbalance(delay);
	delay->finding.advice =
		"Share each step's work evenly, or let them all do theirs at the same time.";
	return finder_say(delay->finder,
			  "%s is slow on one after another, and %s. Spread evenly, it would "
			  "let the run end %s sooner.%s",
			  name_work(delay), effect,
			  finder_saving(delay->finder, delay->fix->saving), describe_inside(delay));
}

static const char *tell_share(struct delay *delay)
{
	const struct diagnosis *diagnosis = &delay->fix->diagnosis;

	delay->finding.kind = "serial_work";
	delay->finding.title = "Serial work";
	delay->finding.advice = advice_for_work(
		delay,
		"Have the team share it, or give the other threads something to do meanwhile.");
	return finder_say(delay->finder,
			  "%s runs on one thread while the rest of its OpenMP team idles. Shared "
			  "among %u threads, it would let the run end %s sooner.%s",
			  name_work(delay), diagnosis->peers,
			  finder_saving(delay->finder, delay->fix->saving), describe_inside(delay));
}

static const char *tell_unlock(struct delay *delay, const char *effect)
{
	struct finder *finder = delay->finder;
	const struct lock *lock = delay->fix->change.lock;
	const struct lock_conflict *worst = lock->worst;
	const char *name = finder_site(finder, finder_keep(finder, lock_name(lock))),
		   *saving = finder_saving(finder, delay->fix->saving);
	const char *holder =
		worst->holder_place
			? finder_say(finder, " Mostly %s held it, having taken it in %s.",
				     finder_thread(finder, worst->holder),
				     finder_site(finder, worst->holder_place->site))
			: "";

	g_hash_table_add(finder->blamed, (void *)lock);
	delay->finding.kind = wait_kind_key(WAIT_LOCK);
	delay->finding.title = wait_kind_title(WAIT_LOCK);
	delay->finding.site = worst->place->site;
	if (!worst->holder_place)
		delay->finding.cause_process = lock->process;
	delay->finding.cause_thread = worst->holder_place ? delay->culprit : NULL;
	if (delay->fix->diagnosis.estimate <= 0) {
		delay->finding.advice = "Take the lock less often, or split it.";
		return finder_say(finder,
				  "Contention for %s %s. Without it the run would end %s sooner.%s",
				  name, effect, saving, holder);
	}
	delay->finding.advice = "Do that work before taking the lock, or split the lock.";
	return finder_say(finder,
			  "%s runs under %s, and %s. With it outside the lock, the run would end "
			  "%s sooner.%s",
			  name_work(delay), name, effect, saving, holder);
}

static const char *tell_free_gil(struct delay *delay, const char *effect)
{
	struct finder *finder = delay->finder;
	const struct fix *fix = delay->fix;
	const struct diagnosis *diagnosis = &fix->diagnosis;

	delay->finding.kind = wait_kind_key(WAIT_GIL);
	delay->finding.title = wait_kind_title(WAIT_GIL);
	delay->finding.advice =
		"Use processes in place of threads, or move that work into code that "
		"releases the GIL.";
	return finder_say(
		finder,
		"%s runs with the GIL, and %s. If no thread had to wait for the GIL, the run "
		"would end %s sooner. Threads waited %s for it%s.",
		name_work(delay), effect, finder_saving(finder, fix->saving),
		finder_time(finder, (uint64_t)diagnosis->total),
		fix->function ? finder_say(finder, ", %.0f%% of that for this function",
					   100 * diagnosis->most / diagnosis->total)
			      : "");
}

static const char *tell_speed_up(struct delay *delay, const char *effect)
{
	bool is_stage = delay->chief && !is_join(delay->chief);

	delay->finding.kind = is_stage ? "slow_stage" : "serial_work";
	delay->finding.title = is_stage ? "Slowest stage" : "Serial work";
	delay->finding.advice = advice_for_work(delay, "Make it faster, or give it more threads.");
	return finder_say(
		delay->finder,
		"%s on %s %s. Were it faster, the run would end up to %s sooner. It took %s.%s",
		name_work(delay), name_culprits(delay), effect,
		finder_saving(delay->finder, delay->fix->saving),
		finder_time(delay->finder, (uint64_t)delay->fix->diagnosis.total),
		describe_inside(delay));
}

static const char *tell_feed_gpu(struct delay *delay, const char *effect)
{
	const struct fix *fix = delay->fix;

	delay->finding.kind = wait_kind_key(WAIT_FOR_LAUNCH);
	delay->finding.title = wait_kind_title(WAIT_FOR_LAUNCH);
	delay->finding.advice = advice_for_work(
		delay, "Make it faster, move it to the GPU, or launch the next work before it.");
	return finder_say(
		delay->finder,
		"%s on %s %s. Were it faster, the run would end up to %s sooner. It took %s%s.%s",
		name_work(delay),
		fix->diagnosis.peers > 1 ? "each host thread that runs it" : name_culprits(delay),
		effect, finder_saving(delay->finder, fix->saving),
		finder_time(delay->finder, (uint64_t)fix->diagnosis.most),
		fix->diagnosis.peers > 1 ? " on the slowest" : "", describe_inside(delay));
}

static const char *tell_give_cpu(struct delay *delay, const char *effect)
{
	delay->finding.kind = "os_noise";
	delay->finding.title = "Waiting for a CPU";
	delay->finding.advice = "Give each thread a core of its own, and keep other work off it.";
	delay->finding.cause = delay->finding.cause_site = NULL;
	return finder_say(delay->finder,
			  "A lack of CPU time on %s %s. With as much as the others had, the run "
			  "would end %s sooner. It had no more work than they in %s.",
			  name_culprits(delay), effect,
			  finder_saving(delay->finder, delay->fix->saving), name_work(delay));
}

static const char *tell(struct delay *delay)
{
	const char *effect = delay->chief ? finder_say(delay->finder, "holds up %s, %s",
						       count_waiters(delay), how_often(delay))
					  : "runs alone";

	switch (delay->fix->diagnosis.remedy) {
	case REMEDY_SPREAD:
		return tell_spread(delay, effect);
	case REMEDY_SHARE:
		return tell_share(delay);
	case REMEDY_UNLOCK:
		return tell_unlock(delay, effect);
	case REMEDY_FREE_GIL:
		return tell_free_gil(delay, effect);
	case REMEDY_SPEED_UP:
		return tell_speed_up(delay, effect);
	case REMEDY_FEED_GPU:
		return tell_feed_gpu(delay, effect);
	case REMEDY_GIVE_CPU:
		return tell_give_cpu(delay, effect);
	default:
		return tell_level(delay, effect);
	}
}

static void name_cause(struct delay *delay)
{
	struct finding *finding = &delay->finding;
	const struct fix *fix = delay->fix;
	const char *program = delay->culprit->process->label;
	bool is_everywhere =
		fix->diagnosis.remedy == REMEDY_SPREAD || fix->change.frees_gil ||
		(remedy_removes_all(fix->diagnosis.remedy) && fix->diagnosis.peers > 1) ||
		(fix->diagnosis.remedy == REMEDY_SHARE && fix->diagnosis.heavy_processes > 1);

	finding->site = fix->function ? finder_keep(delay->finder, region_describe(fix->function))
				      : fix->place->site;
	if (fix->function || fix->place == fix->inner_call || fix->change.lock) {
		finding->cause = fix->function ? fix->function->name
					       : finder_site_function(delay->finder, finding->site);
		finding->cause_site = finding->site;
	}
	if (is_whole_program(delay))
		finding->cause =
			finder_keep(delay->finder, g_strndup(program, strcspn(program, "[")));
	if (!is_everywhere)
		finding->cause_process = delay->culprit->process;
	if (!is_everywhere && fix->diagnosis.heavy_lanes <= fix->diagnosis.heavy_processes)
		finding->cause_thread = delay->culprit;
}

static void add_delay(struct finder *finder, const struct fix *fix)
{
	g_autoptr(GPtrArray) reliefs = g_ptr_array_new();
	struct delay delay = { finder, fix, run_location(finder->run, fix->diagnosis.culprit),
			       reliefs, .finding.saving = fix->saving };

	choose_reliefs(&delay);
	name_cause(&delay);
	choose_moment(&delay);

	const char *text = tell(&delay);
	const char *funnel = fix->diagnosis.remedy == REMEDY_LEVEL ? name_funnel(&delay) : "";
	bool has_culprit = delay.finding.cause_process && !fix->change.lock;
	delay.finding.chain =
		describe_chain(&delay, has_culprit     ? name_culprits(&delay)
				       : fix->function ? finder_site(finder, fix->function->name)
						       : name_work(&delay));
	delay.finding.time = MIN(delay.finding.time, finder->run->thread_time);
	g_hash_table_add(finder->blamed, (void *)fix->inner_call);
	if (fix->inner_call)
		finder->promised_at[fix->inner_call->index] += fix->saving;
	finder_add(finder, delay.finding, "%s%s", text, funnel);
}

void find_delays(struct finder *finder)
{
	for (guint i = 0; i < finder->results->causes->len; i++)
		add_delay(finder, finder->results->causes->pdata[i]);
}
