#include "tools/analyse/runs/workers.h"

#include "tools/analyse/profile/lanes.h"
#include "tools/base/collections.h"

/* Of the busiest lane's time. */
#define LEAST_SHARE 0.01
/* Of the mean time of a process's other threads. */
#define STARTER_WAITS 0.8
#define STARTER_WORKS 0.05

struct lane {
	uint64_t useful, busy;
	bool counts; /* Even if it is idle. */
};

static uint64_t busy_time(const struct thread_summary *thread)
{
	return useful_time(thread->work_spent) - thread->work_spent[ACTIVITY_SLEEP];
}

/* By location: waiting that shows a thread to be one among equals. */
static uint64_t *waiting_as_peer(const struct parts *parts)
{
	const struct trace *trace = parts->run->trace;
	uint64_t *waiting = g_new0(uint64_t, trace->locations->len);

	for (guint i = 0; i < parts->waits->pairs->len; i++) {
		const struct wait_pair *pair = parts->waits->pairs->pdata[i];

		waiting[pair->location] += pair->kind == WAIT_THREAD_BARRIER ? pair->time : 0;
	}
	for (guint i = 0; i < parts->locks->all->len; i++) {
		const struct lock *lock = parts->locks->all->pdata[i];
		const GPtrArray *threads = lock->process->locations;

		waiting[((const struct location *)threads->pdata[0])->index] +=
			lock->waiting / threads->len;
	}
	return waiting;
}

static bool only_starts(const struct thread_summary *main_thread, const GPtrArray *others,
			uint64_t as_peer)
{
	uint64_t waiting = main_thread->work_spent[ACTIVITY_SYNC];
	uint32_t lanes = 0;
	double useful = 0;

	if (!others->len || main_thread->team_size)
		return false;
	g_free(lanes_assign(others, &lanes));
	for (guint i = 0; i < others->len; i++)
		useful += (double)useful_time(
				  ((const struct thread_summary *)others->pdata[i])->work_spent) /
			  lanes;
	if (useful < LEAST_SHARE * (double)useful_time(main_thread->work_spent))
		return false;
	return (double)(waiting - MIN(as_peer, waiting)) >= STARTER_WAITS * useful ||
	       (double)useful_time(main_thread->work_spent) <= STARTER_WORKS * useful;
}

/* Returns the useful time of its main thread, if that only starts the others. */
static uint64_t list_process(const struct run *run, const struct process *process,
			     const uint64_t *as_peer, GPtrArray *threads)
{
	g_autoptr(GPtrArray) others = g_ptr_array_new();
	struct thread_summary *main_thread = NULL;

	for (guint i = 0; i < process->locations->len; i++) {
		struct thread_summary *thread =
			&run->threads[((const struct location *)process->locations->pdata[i])
					      ->index];

		if (thread_is_working(thread) && i)
			g_ptr_array_add(others, thread);
		else if (thread_is_working(thread))
			main_thread = thread;
	}
	list_extend(threads, others);
	if (main_thread && only_starts(main_thread, others, as_peer[main_thread->location->index]))
		return useful_time(main_thread->work_spent);
	if (main_thread)
		g_ptr_array_add(threads, main_thread);
	return 0;
}

static GArray *fill_lanes(const GPtrArray *threads)
{
	uint32_t count;
	g_autofree uint32_t *lane_of = lanes_assign(threads, &count);
	GArray *lanes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct lane)), count);

	for (guint i = 0; i < threads->len; i++) {
		const struct thread_summary *thread = threads->pdata[i];
		struct lane *lane = &g_array_index(lanes, struct lane, lane_of[i]);

		lane->useful += useful_time(thread->work_spent);
		lane->busy += busy_time(thread);
		lane->counts |= thread_is_rank(thread) || thread->team_size;
	}
	return lanes;
}

struct workers workers_of(const struct analysis *analysis)
{
	const struct run *run = analysis->parts.run;
	const GPtrArray *processes = run->ranks ? run->trace->ranks : run->trace->processes;
	g_autofree uint64_t *as_peer = waiting_as_peer(&analysis->parts);
	g_autoptr(GPtrArray) threads = g_ptr_array_new();
	struct workers workers = { 0 };
	uint64_t longest_start = 0, busiest = 0, longest = 0;

	for (guint i = 0; i < processes->len; i++) {
		uint64_t starting = list_process(run, processes->pdata[i], as_peer, threads);

		workers.useful += starting;
		longest_start = MAX(longest_start, starting);
	}

	g_autoptr(GArray) lanes = fill_lanes(threads);
	const struct lane *all = (const struct lane *)lanes->data;
	for (guint i = 0; i < lanes->len; i++) {
		busiest = MAX(busiest, all[i].busy);
		longest = MAX(longest, all[i].useful);
	}

	/* A thread that sleeps is a timer, unless sleeping is all that the program does. */
	bool sleep_counts = (double)busiest < STARTER_WORKS * (double)longest;
	for (guint i = 0; i < lanes->len; i++) {
		if (!all[i].counts &&
		    (sleep_counts ? (double)all[i].useful < LEAST_SHARE * (double)longest
				  : (double)all[i].busy < LEAST_SHARE * (double)busiest))
			continue;
		workers.count++;
		workers.useful += all[i].useful;
		workers.most = MAX(workers.most, all[i].useful);
	}
	workers.most += longest_start;
	workers.count = MAX(workers.count, 1);
	return workers;
}
