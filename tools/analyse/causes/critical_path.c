#include "tools/analyse/causes/critical_path.h"

#include "tools/analyse/profile/profile.h"
#include "tools/analyse/profile/stretches.h"
#include "tools/analyse/profile/timeline.h"
#include "tools/base/sorter.h"

struct dependency {
	struct sort_key key; /* Its time and its serial number, inverted: the latest sorts first. */
	uint64_t cause_time;
	uint32_t location, cause;
};

struct critical_path {
	struct analysis *analysis;
	struct sorter *dependencies;
	struct stretches *segments;
	uint64_t serial, length;
};

struct critical_path *critical_path_new(struct analysis *analysis)
{
	struct critical_path *path = g_new0(struct critical_path, 1);

	path->analysis = analysis;
	path->dependencies = sorter_new(sizeof(struct dependency));
	path->segments = stretches_new(analysis);
	return path;
}

void critical_path_free(struct critical_path *path)
{
	sorter_free(path->dependencies);
	stretches_free(path->segments);
	g_free(path);
}

uint64_t critical_path_length(const struct critical_path *path)
{
	return path->length;
}

void critical_path_depend(struct critical_path *path, uint32_t location, uint64_t time,
			  uint32_t cause, uint64_t cause_time)
{
	struct dependency dependency = { { ~time, ~path->serial++ }, cause_time, location, cause };

	if (location != cause && selection_covers(path->analysis->selection, time))
		sorter_add(path->dependencies, &dependency);
}

/* ---- Walking back */

/* The thread whose work ends last. In an MPI job, the rank that reaches MPI_Finalize last. */
static const struct thread_summary *find_last(const struct analysis *analysis)
{
	const struct thread_summary *last = NULL;

	for (guint i = 0; i < analysis->trace->locations->len; i++) {
		const struct thread_summary *thread = &analysis->threads[i];
		/* Other threads last until the process ends, whether or not it needs them. */
		bool may_end_run =
			thread->location->thread == 0 &&
			(thread->location->process->rank != NO_RANK || !analysis->profile->ranks);

		if (may_end_run && thread->selected && thread->has_events && !thread->is_helper &&
		    thread->work_begin <= analysis->selection->to &&
		    (!last || thread->work_end > last->work_end))
			last = thread;
	}
	return last;
}

static void add_segment(struct critical_path *path, uint32_t location, uint64_t begin, uint64_t end)
{
	struct analysis *analysis = path->analysis;
	struct thread_summary *thread = &analysis->threads[location];

	begin = selection_clamp(analysis->selection, MAX(begin, thread->work_begin));
	end = selection_clamp(analysis->selection, MIN(end, thread->end));
	if (end <= begin || thread->is_helper)
		return;
	path->length += end - begin;
	if (!thread->selected)
		return;
	thread->critical += end - begin;
	if (analysis->whole) {
		analysis = analysis->whole;
		analysis->threads[location].critical += end - begin;
	}
	stretches_add(path->segments, (struct moment){ begin, end, location });
	if (analysis->timeline)
		timeline_add_critical(analysis->timeline, (struct moment){ begin, end, location });
}

static void walk_back(struct critical_path *path)
{
	const struct analysis *analysis = path->analysis;
	const struct thread_summary *last = find_last(analysis);

	if (!last)
		return;

	uint32_t location = last->location->index;
	uint64_t time = last->work_end;
	for (const struct dependency *dependency; (dependency = sorter_next(path->dependencies));) {
		uint64_t resumed = ~dependency->key.major;

		if (dependency->location != location || resumed > time)
			continue;
		if (resumed < analysis->threads[location].work_begin)
			break;
		add_segment(path, location, resumed, time);
		location = dependency->cause;
		time = dependency->cause_time;
	}
	add_segment(path, location, 0, time);
}

/* ---- What the path was doing */

static void take_node(struct call_node *node, uint32_t location, void *data)
{
	node->totals.critical += node->pending.exclusive;
	node->totals.critical_before += node->pending.before;
}

bool critical_path_finish(struct critical_path *path, GError **error)
{
	walk_back(path);
	return sorter_check(path->dependencies, error) &&
	       stretches_attribute(path->segments, "critical path", take_node, NULL, error);
}
