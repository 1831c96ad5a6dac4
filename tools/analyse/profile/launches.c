#include "tools/analyse/profile/launches.h"

enum {
	/* Work outside a single launch is worth a look from one part in so many of the run. */
	LEAST_PART = 100
};

static GPtrArray *processes_of(const struct launches *launches, uint32_t launch)
{
	return launches->processes->pdata[launch];
}

static void add_process(struct launches *launches, uint32_t launch, const struct process *process)
{
	while (launches->processes->len <= launch)
		g_ptr_array_add(launches->processes, g_ptr_array_new());
	g_ptr_array_add(processes_of(launches, launch), (void *)process);
	launches->of_process[process->index] = launch;
}

/* Two launches that share an inter-communicator, as after a spawn, may wait for each other. */
struct link {
	uint32_t ends[2];
};

static GArray *find_links(const struct trace *trace, const uint32_t *of_process)
{
	const struct process *any_rank = trace->ranks->len ? trace->ranks->pdata[0] : NULL;
	GArray *links = g_array_new(FALSE, FALSE, sizeof(struct link));

	for (guint i = 0; any_rank && i < trace->communicators->len; i++) {
		const struct communicator *group = trace->communicators->pdata[i];
		const struct location *one =
			group->is_inter
				? communicator_member(group, any_rank->locations->pdata[0], 0)
				: NULL;
		const struct location *other = one ? communicator_member(group, one, 0) : NULL;

		if (other)
			g_array_append_vals(links,
					    &(struct link){ { of_process[one->process->index],
							      of_process[other->process->index] } },
					    1);
	}
	return links;
}

struct launches *launches_new(const struct trace *trace)
{
	struct launches *launches = g_new0(struct launches, 1);
	uint32_t launch = NO_LAUNCH, world = 0;

	launches->processes = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	launches->of_process = g_new0(uint32_t, trace->processes->len);
	g_ptr_array_add(launches->processes, g_ptr_array_new());
	for (guint i = 0; i < trace->ranks->len; i++) {
		const struct process *rank = trace->ranks->pdata[i];

		launch += i == 0 || rank->world != world;
		world = rank->world;
		add_process(launches, launch, rank);
	}
	/* A parent is defined before its children. */
	for (guint i = 0; i < trace->processes->len; i++) {
		const struct process *process = trace->processes->pdata[i];

		if (process->rank == NO_RANK)
			add_process(launches,
				    process->parent ? launches->of_process[process->parent->index]
						    : NO_LAUNCH,
				    process);
	}
	launches->links = find_links(trace, launches->of_process);
	return launches;
}

void launches_free(struct launches *launches)
{
	g_array_unref(launches->links);
	g_ptr_array_unref(launches->processes);
	g_free(launches->of_process);
	g_free(launches);
}

uint64_t launches_thread_time(const struct launches *launches, const struct run *run,
			      uint32_t launch)
{
	const GPtrArray *processes = processes_of(launches, launch);
	uint64_t time = 0;

	for (guint i = 0; i < processes->len; i++) {
		const GPtrArray *locations = ((struct process *)processes->pdata[i])->locations;

		for (guint n = 0; n < locations->len; n++) {
			const struct thread_summary *thread =
				&run->threads[((struct location *)locations->pdata[n])->index];

			if (thread_is_working(thread))
				time += selection_overlap(run->selection, thread->begin,
							  thread->end);
		}
	}
	return time;
}

bool launches_are_apart(const struct launches *launches, const struct run *run)
{
	uint32_t parts =
		launches_thread_time(launches, run, NO_LAUNCH) > run->thread_time / LEAST_PART;

	for (uint32_t launch = 1; launch <= launches_count(launches); launch++)
		parts += launches_thread_time(launches, run, launch) > 0;
	return parts > 1;
}

static void mark_processes(bool *marks, const GPtrArray *processes)
{
	for (guint i = 0; i < processes->len; i++)
		marks[((const struct process *)processes->pdata[i])->index] = true;
}

void launches_mark(const struct launches *launches, uint32_t launch, bool *own, bool *needed)
{
	mark_processes(own, processes_of(launches, launch));
	mark_processes(needed, processes_of(launches, launch));
	for (guint i = 0; i < launches->links->len; i++) {
		const uint32_t *ends = g_array_index(launches->links, struct link, i).ends;

		if (ends[0] == launch || ends[1] == launch)
			mark_processes(needed, processes_of(launches, ends[ends[0] == launch]));
	}
}
