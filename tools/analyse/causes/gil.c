#include "tools/analyse/causes/gil.h"

#include "tools/analyse/causes/suspects.h"

#define BOUND_SHARE 0.25

/* The time for which a function was on the holder's stack. */
struct holding {
	uint64_t time;
	double depth_time; /* The sum of each time by how far it lay outside the innermost. */
	const struct wait_pair *latest; /* So that a recursion counts once. */
	const struct wait_pair *worst;
};

static void add_pair(struct holding *by_region, const struct run *run, const struct wait_pair *pair)
{
	uint32_t depth = 0;

	for (const struct call_node *node =
		     suspects_function_of(calltree_node(run->tree, pair->holder_node));
	     node; node = suspects_function_of(node->parent), depth++) {
		struct holding *holding = &by_region[node->region->index];

		if (holding->latest == pair)
			continue;
		holding->depth_time += (double)pair->time * depth;
		holding->latest = pair;
		holding->time += pair->time;
		if (!holding->worst || pair->time > holding->worst->time)
			holding->worst = pair;
	}
}

static bool lies_further_in(const struct holding *one, const struct holding *other)
{
	return one->depth_time / (double)one->time < other->depth_time / (double)other->time;
}

/* The innermost that has most of the waiting; if none has, the one with the most. */
static bool is_better(const struct holding *one, const struct holding *other, uint64_t waiting)
{
	if (one->time > waiting / 2 && other->time > waiting / 2)
		return lies_further_in(one, other);
	return one->time > other->time || (one->time == other->time && lies_further_in(one, other));
}

static uint64_t shortest_run(const struct run *run, const struct process *process)
{
	uint64_t runnable = 0;
	uint32_t cpus = 0;

	for (guint i = 0; i < process->locations->len; i++) {
		const struct thread_summary *thread =
			&run->threads[((const struct location *)process->locations->pdata[i])
					      ->index];

		runnable += thread->runnable;
		cpus = MAX(cpus, thread->cpu_count);
	}
	return cpus ? runnable / cpus : 0;
}

struct gil_blame gil_blame(const struct run *run, const struct waits *waits)
{
	g_autofree struct holding *by_region = g_new0(struct holding, run->trace->regions->len);
	struct holding best = { 0 };
	struct gil_blame blame = { 0 };

	for (guint i = 0; i < waits->pairs->len; i++) {
		const struct wait_pair *pair = waits->pairs->pdata[i];

		if (pair->kind != WAIT_GIL)
			continue;
		blame.waiting += pair->time;
		add_pair(by_region, run, pair);
		if (!best.worst || pair->time > best.worst->time)
			best.worst = pair;
	}
	for (guint i = 0; i < run->trace->regions->len; i++) {
		if (by_region[i].time && is_better(&by_region[i], &best, blame.waiting)) {
			best = by_region[i];
			blame.function = run->trace->regions->pdata[i];
		}
	}
	if (best.worst) {
		blame.for_function = best.time;
		blame.place = best.worst->cause_place;
		blame.holder = best.worst->cause;
		blame.shortest_run = shortest_run(run, run_location(run, blame.holder)->process);
	}
	return blame;
}

bool *gil_find_bound(const struct run *run, const struct waits *waits, uint64_t run_length)
{
	g_autofree uint64_t *waiting = g_new0(uint64_t, run->trace->processes->len);
	bool *is_bound = g_new0(bool, run->trace->processes->len);

	for (guint i = 0; i < waits->pairs->len; i++) {
		const struct wait_pair *pair = waits->pairs->pdata[i];
		uint32_t process = run_location(run, pair->location)->process->index;

		if (pair->kind == WAIT_GIL)
			is_bound[process] = (double)(waiting[process] += pair->time) >=
					    BOUND_SHARE * (double)run_length;
	}
	return is_bound;
}
