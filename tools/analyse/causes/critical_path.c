#include "tools/analyse/causes/critical_path.h"

#include "tools/analyse/profile/stretches.h"

struct walk {
	struct run *run;
	struct timeline *timeline;
	struct stretches *segments;
	uint64_t length;

	const struct thread_summary *thread; /* That the path is on; NULL once it has begun. */
	uint64_t time;
};

void critical_path_free(struct critical_path *path)
{
	tape_free(path->steps);
	g_free(path);
}

/* Other threads last until the process ends, whether or not it needs them. */
bool critical_path_may_end_in(const struct run *run, const struct thread_summary *thread)
{
	return thread->location->thread == 0 && (thread_is_rank(thread) || !run->ranks) &&
	       thread_is_working(thread) && thread->work_begin <= run->selection->to;
}

/* The thread whose work ends last. In an MPI job, the rank that reaches MPI_Finalize last. */
static const struct thread_summary *find_last(const struct run *run)
{
	const struct thread_summary *last = NULL;

	for (guint i = 0; i < run->trace->locations->len; i++) {
		const struct thread_summary *thread = &run->threads[i];

		if (critical_path_may_end_in(run, thread) &&
		    (!last || thread->work_end > last->work_end))
			last = thread;
	}
	return last;
}

static void add_segment(struct walk *walk, uint64_t begin)
{
	const struct selection *selection = walk->run->selection;
	struct thread_summary *thread = &walk->run->threads[walk->thread->location->index];
	struct moment moment = { selection_clamp(selection, MAX(begin, thread->work_begin)),
				 selection_clamp(selection, MIN(walk->time, thread->end)),
				 thread->location->index };

	if (moment.end <= moment.begin || !thread_may_be_cause(thread))
		return;
	walk->length += moment.end - moment.begin;
	if (!thread->selected)
		return;
	thread->critical += moment.end - moment.begin;
	stretches_add(walk->segments, moment);
	if (walk->timeline)
		timeline_add_critical(walk->timeline, moment);
}

/* Time inside MPI_Init is nobody's fault, so the path begins after it. */
static void step_back(struct walk *walk, const struct step *step, struct mixes *mixes)
{
	uint64_t time = step_time(step);

	if (step->location != walk->thread->location->index || time > walk->time)
		return;
	if (walk->thread->started_mpi && time < walk->thread->work_begin) {
		add_segment(walk, 0);
		walk->thread = NULL;
	} else if (step->type == STEP_WORK) {
		mixes_at(mixes, step->mix)->critical += time - step->since;
	} else if (step->type == STEP_WAIT && step->cause != step->location) {
		add_segment(walk, time);
		walk->thread = &walk->run->threads[step->cause];
		walk->time = time;
	}
}

static void take_node(struct call_node *node, uint32_t location, void *data)
{
	node->totals.critical += node->pending.exclusive;
	node->totals.critical_before += node->pending.before;
}

struct critical_path *critical_path_find(struct run *run, struct dependencies *dependencies,
					 struct mixes *mixes, struct timeline *timeline,
					 GError **error)
{
	struct critical_path *path = g_new(struct critical_path, 1);
	struct walk walk = { run, timeline, stretches_new(run), .thread = find_last(run) };

	path->steps = tape_new(sizeof(struct step));
	walk.time = walk.thread ? walk.thread->work_end : 0;
	for (const struct step *step; (step = sorter_next(dependencies->steps));) {
		tape_add(path->steps, step);
		if (timeline && step->type == STEP_WAIT && step->cause != step->location)
			timeline_add_wait(
				timeline,
				(struct moment){ step->since, step_time(step), step->location },
				step->cause, step->kind);
		if (walk.thread)
			step_back(&walk, step, mixes);
	}
	if (walk.thread)
		add_segment(&walk, 0);
	path->length = walk.length;
	if (!sorter_check(dependencies->steps, error) ||
	    !stretches_attribute(walk.segments, "critical path", take_node, NULL, error))
		g_clear_pointer(&path, critical_path_free);
	stretches_free(walk.segments);
	return path;
}
