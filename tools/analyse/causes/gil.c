#include "tools/analyse/causes/gil.h"

#include "tools/analyse/causes/suspects.h"

static const struct region *function_of(const struct run *run, const struct wait_pair *pair)
{
	const struct call_node *node =
		suspects_function_of(calltree_node(run->tree, pair->holder_node));

	return node ? node->region : NULL;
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
	g_autofree uint64_t *by_region = g_new0(uint64_t, run->trace->regions->len);
	const struct wait_pair *worst = NULL;
	struct gil_blame blame = { 0 };

	for (guint i = 0; i < waits->pairs->len; i++) {
		const struct wait_pair *pair = waits->pairs->pdata[i];
		const struct region *function =
			pair->kind == WAIT_GIL ? function_of(run, pair) : NULL;

		blame.waiting += pair->kind == WAIT_GIL ? pair->time : 0;
		if (function && (by_region[function->index] += pair->time) > blame.for_function) {
			blame.for_function = by_region[function->index];
			blame.function = function;
		}
	}
	for (guint i = 0; i < waits->pairs->len; i++) {
		const struct wait_pair *pair = waits->pairs->pdata[i];

		if (pair->kind == WAIT_GIL && function_of(run, pair) == blame.function &&
		    (!worst || pair->time > worst->time))
			worst = pair;
	}
	if (worst) {
		blame.place = worst->cause_place;
		blame.holder = worst->cause;
		blame.shortest_run = shortest_run(run, run_location(run, worst->cause)->process);
	}
	return blame;
}
