#include "tools/analyse/profile/run.h"

struct run *run_new(struct trace *trace, const struct selection *selection)
{
	struct run *run = g_new(struct run, 1);

	*run = (struct run){ trace, selection, calltree_new(trace),
			     g_new0(struct thread_summary, trace->locations->len) };
	for (guint i = 0; i < trace->locations->len; i++) {
		const struct location *location = trace->locations->pdata[i];

		run->threads[i].location = location;
		run->threads[i].selected = selection_has(selection, location->process);
	}
	return run;
}

void run_free(struct run *run)
{
	g_clear_pointer(&run->shares, g_array_unref);
	calltree_free(run->tree);
	g_free(run->threads);
	g_free(run);
}

void run_measure(struct run *run)
{
	uint64_t begin = UINT64_MAX, end = 0;

	for (guint i = 0; i < run->trace->locations->len; i++) {
		const struct thread_summary *thread = &run->threads[i];

		if (!thread->selected || !thread->has_events)
			continue;
		begin = MIN(begin, thread->begin);
		end = MAX(end, thread->end);
		if (thread->is_helper)
			continue;
		run->thread_time += selection_overlap(run->selection, thread->begin, thread->end) -
				    thread->suspended;
		run->unknown_time += thread->spent[ACTIVITY_UNKNOWN];
		run->is_attached |= thread->location->process->is_attached;
		run->hidden_activities |= thread->location->process->hidden_activities;
	}
	run->begin = selection_clamp(run->selection, MIN(begin, end));
	run->end = selection_clamp(run->selection, end);
}

bool run_is_library_work(const struct run *run, const struct location *location,
			 const struct call_node *node)
{
	return node->owner != node || location->is_of_driver ||
	       (run->threads[location->index].is_helper && location->process->rank != NO_RANK);
}

double run_share(const struct run *run, uint64_t time)
{
	uint64_t known = run->thread_time - run->unknown_time;

	return known ? MIN(1, (double)time / (double)known) : 0;
}

char *run_thread_label(const struct run *run, uint32_t index)
{
	const struct location *location = run_location(run, index);
	const struct process *process = location->process;

	if (location->type == OTF2_LOCATION_TYPE_METRIC)
		return g_strdup_printf("%s of %s", location->name, process->host);
	bool is_alone = run->trace->processes->len == 1 && process->rank == NO_RANK;
	if (location_is_beside_threads(location))
		return is_alone ? g_strdup(location->name)
				: g_strdup_printf("%s %s", process->label, location->name);
	if (is_alone)
		return g_strdup_printf("thread %u", location->thread);
	if (location->thread == 0)
		return g_strdup(process->label);
	return g_strdup_printf("%s thread %u", process->label, location->thread);
}
