#include "tools/analyse/causes/replay.h"

/* One number for each scenario. */
struct times {
	double of[MOST_SCENARIOS];
};

struct thread_state {
	struct times gain;     /* How much sooner it gets to where it is. */
	struct times taken;    /* By change: its part of the shared work so far. */
	uint64_t shared_steps; /* As of that. */
	uint64_t waited_until;
};

struct hub {
	struct times latest_release;
	uint32_t uses;
};

struct replayer {
	const struct run *run;
	const struct change *changes;
	struct scenario *scenarios;
	guint count, change_count;

	struct thread_state *threads;
	GHashTable *hubs;
	struct times *removed; /* By mix: the part of its time. */
	struct times shared;   /* By change: what each sharer has been given so far, */
	uint64_t shared_steps; /* and in how many steps. */
	uint32_t sharing_changes;
	struct visits *visits;
	struct times relief, relief_squared;
};

static bool includes(const struct scenario *scenario, guint change)
{
	return scenario->changes >> change & 1;
}

/* Shared work reaches a thread at its next step. */
static struct thread_state *thread_at(struct replayer *replayer, uint32_t location)
{
	struct thread_state *thread = &replayer->threads[location];

	if (thread->shared_steps == replayer->shared_steps)
		return thread;
	thread->shared_steps = replayer->shared_steps;
	for (guint change = 0; change < replayer->change_count; change++) {
		if (!(replayer->sharing_changes >> change & 1) ||
		    !replayer->changes[change].is_sharer[location])
			continue;
		for (guint i = 0; i < replayer->count; i++)
			if (includes(&replayer->scenarios[i], change))
				thread->gain.of[i] -=
					replayer->shared.of[change] - thread->taken.of[change];
	}
	thread->taken = replayer->shared;
	return thread;
}

static void work(struct replayer *replayer, const struct step *step)
{
	const struct thread_summary *summary = &replayer->run->threads[step->location];
	struct times *gain = &replayer->threads[step->location].gain;
	double length = (double)(step_time(step) - step->since);

	if (step_time(step) < summary->work_begin || step_time(step) > summary->work_end)
		return;
	for (guint i = 0; i < replayer->count; i++)
		gain->of[i] += length * replayer->removed[step->mix].of[i];
	for (uint32_t left = replayer->sharing_changes; left; left &= left - 1) {
		const struct change *change = &replayer->changes[__builtin_ctz(left)];

		replayer->shared.of[__builtin_ctz(left)] +=
			length * change->removed[step->mix] / change->sharers;
		replayer->shared_steps += change->removed[step->mix] > 0;
	}
}

static void release(struct replayer *replayer, const struct step *step)
{
	const struct times *gain = &thread_at(replayer, step->location)->gain;
	struct hub *hub = g_hash_table_lookup(replayer->hubs, GSIZE_TO_POINTER(step->hub));
	bool is_first = !hub;

	if (is_first) {
		g_hash_table_insert(replayer->hubs, GSIZE_TO_POINTER(step->hub),
				    hub = g_new(struct hub, 1));
		hub->uses = step->uses;
	}
	for (guint i = 0; i < replayer->count; i++) {
		double time = (double)step_time(step) - gain->of[i];

		hub->latest_release.of[i] = is_first ? time : MAX(time, hub->latest_release.of[i]);
	}
}

/* When what the step depends on would happen. Returns false if that is not known. */
static bool find_release(struct replayer *replayer, const struct step *step, struct times *release)
{
	if (step->hub && step->kind != WAIT_LOCK) {
		struct hub *hub = g_hash_table_lookup(replayer->hubs, GSIZE_TO_POINTER(step->hub));

		if (!hub)
			return false;
		*release = hub->latest_release;
		if (!--hub->uses)
			g_hash_table_remove(replayer->hubs, GSIZE_TO_POINTER(step->hub));
		return true;
	}

	const struct times *gain = &thread_at(replayer, step->cause)->gain;
	for (guint i = 0; i < replayer->count; i++)
		release->of[i] = (double)step_time(step) - gain->of[i];
	return step->cause != step->location;
}

static bool frees_lock(const struct replayer *replayer, const struct scenario *scenario,
		       const struct step *step)
{
	for (guint change = 0; change < replayer->change_count; change++)
		if ((step->kind == WAIT_GIL ? replayer->changes[change].frees_gil
					    : replayer->changes[change].lock == step->lock) &&
		    includes(scenario, change))
			return true;
	return false;
}

static void note_relief(struct replayer *replayer, guint index, const struct step *step,
			double time)
{
	const struct scenario *scenario = &replayer->scenarios[index];

	if (time < 1 || (step->kind == WAIT_FOR_START && !step->hub))
		return;
	replayer->relief.of[index] += time;
	replayer->relief_squared.of[index] += time * time;
	if (scenario->reliefs)
		reliefs_add(scenario->reliefs, replayer->visits, step, (uint64_t)time,
			    time >= (double)scenario->least_stall, scenario->culprit);
}

static void depend(struct replayer *replayer, const struct step *step)
{
	struct thread_state *thread = thread_at(replayer, step->location);
	uint64_t since = MIN(MAX(step->since, thread->waited_until), step_time(step));
	double waited = (double)(step_time(step) - since);
	struct times release;
	bool is_known = find_release(replayer, step, &release);

	thread->waited_until = step_time(step);
	if (replayer->visits)
		visits_add(replayer->visits, step);
	for (guint i = 0; i < replayer->count; i++) {
		double waits =
			is_known ? MAX(0, release.of[i] - ((double)since - thread->gain.of[i]))
				 : waited;

		/* A thread that comes to a lock sooner would take it out of turn. */
		if (step->kind == WAIT_LOCK || step->kind == WAIT_GIL)
			waits = frees_lock(replayer, &replayer->scenarios[i], step)
					? 0
					: MIN(waits, waited);
		thread->gain.of[i] += waited - waits;
		note_relief(replayer, i, step, waited - waits);
	}
}

static void take_step(const void *record, void *replayer)
{
	const struct step *step = record;

	if (step->type == STEP_WORK)
		work(replayer, step);
	else if (step->type == STEP_RELEASE)
		release(replayer, step);
	else
		depend(replayer, step);
}

/* A child matters only as far as its parent waits for it, unless it outlives that. */
static bool ends_run(const struct run *run, const struct thread_summary *thread)
{
	const struct process *parent = thread->location->process->parent;
	const struct thread_summary *of_parent =
		parent && parent->locations->len
			? &run->threads[((const struct location *)parent->locations->pdata[0])
						->index]
			: NULL;

	return critical_path_may_end_in(run, thread) &&
	       (thread_is_rank(thread) || !of_parent || !thread_is_working(of_parent) ||
		thread->end > of_parent->end);
}

static void find_savings(struct replayer *replayer, uint64_t most)
{
	const struct run *run = replayer->run;
	struct times new_end = { 0 };
	double old_end = 0;

	for (guint location = 0; location < run->trace->locations->len; location++) {
		if (!ends_run(run, &run->threads[location]))
			continue;

		const struct thread_state *thread = thread_at(replayer, location);
		double end = (double)MAX(
			selection_clamp(run->selection, run->threads[location].work_end),
			thread->waited_until);
		old_end = MAX(old_end, end);
		for (guint i = 0; i < replayer->count; i++)
			new_end.of[i] = MAX(new_end.of[i], end - thread->gain.of[i]);
	}
	for (guint i = 0; i < replayer->count; i++) {
		struct scenario *scenario = &replayer->scenarios[i];

		scenario->saving = (uint64_t)CLAMP(old_end - new_end.of[i], 0, (double)most);
		scenario->usual_relief =
			(uint64_t)(replayer->relief_squared.of[i] / MAX(replayer->relief.of[i], 1));
		if (scenario->reliefs)
			reliefs_finish(scenario->reliefs, replayer->visits);
	}
}

static void prepare(struct replayer *replayer, guint index, guint mix_count)
{
	struct scenario *scenario = &replayer->scenarios[index];

	if (scenario->least_stall) {
		scenario->reliefs = reliefs_new();
		replayer->visits = replayer->visits ?: visits_new(replayer->run);
	}
	for (guint change = 0; change < MOST_SCENARIOS; change++) {
		if (!includes(scenario, change))
			continue;
		replayer->change_count = MAX(replayer->change_count, change + 1);
		replayer->sharing_changes |= (uint32_t)(replayer->changes[change].is_sharer != NULL)
					     << change;
		for (guint mix = 0; mix < mix_count; mix++)
			replayer->removed[mix].of[index] += replayer->changes[change].removed[mix];
	}
}

bool replay(const struct run *run, const struct mixes *mixes, const struct critical_path *path,
	    const struct change *changes, struct scenario *scenarios, guint count, GError **error)
{
	g_autofree struct thread_state *threads =
		g_new0(struct thread_state, run->trace->locations->len);
	g_autofree struct times *removed = g_new0(struct times, mixes->all->len);
	g_autoptr(GHashTable) hubs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct replayer replayer = {
		run, changes, scenarios, count, .threads = threads, .hubs = hubs, .removed = removed
	};

	for (guint i = 0; i < count; i++)
		prepare(&replayer, i, mixes->all->len);

	bool whole = tape_play_backwards(path->steps, take_step, &replayer, error);
	find_savings(&replayer, path->length);
	g_clear_pointer(&replayer.visits, visits_free);
	return whole;
}
