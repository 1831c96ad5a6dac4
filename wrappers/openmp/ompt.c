/* The constructs of libomp and of any other runtime that has OMPT. */
#include "wrappers/openmp/ompt.h"

#include "wrappers/openmp/constructs.h"
#include "wrappers/openmp/gomp.h"
#include "wrappers/openmp/teams.h"

#include <stdlib.h>

/* In the data of an implicit task whose team we know. That of an explicit one is its task_t. */
enum {
	MARK_WORKER = 1
};

SHIM_THREAD_LOCAL const void *ompt_next_body;

void *ompt_note_fork(const void *body)
{
	ompt_next_body = body;
	return runtime_route(BODY_SITE(body)).function;
}

NAMED_WRAPPER(openmp_wrappers, __kmpc_fork_call, ompt_fork_call);

static void on_parallel_begin(union ompt_data *task, const void *frame, union ompt_data *parallel,
			      unsigned requested, int flags, const void *site)
{
	const void *code = ompt_next_body ?: runtime_code(site);
	struct fork *fork = flags & OMPT_FLAG_LEAGUE ? NULL : team_fork(code, requested);

	ompt_next_body = NULL;
	if (fork)
		fork->site = site;
	parallel->pointer = fork;
}

static void on_parallel_end(union ompt_data *parallel, union ompt_data *task, int flags,
			    const void *site)
{
	if (parallel->pointer)
		team_join();
}

static void on_implicit_task(enum ompt_endpoint endpoint, union ompt_data *parallel,
			     union ompt_data *task, unsigned size, unsigned number, int flags)
{
	if (endpoint == OMPT_BEGIN && (flags & OMPT_FLAG_IMPLICIT_TASK) && parallel->pointer) {
		task->value = number ? MARK_WORKER : 0;
		team_begin(parallel->pointer, number, size);
	} else if (endpoint == OMPT_END && task && task->value == MARK_WORKER) {
		frames_catch_up();
	}
}

static const struct call *call_of_wait(enum ompt_sync kind)
{
	switch (kind) {
	case OMPT_SYNC_BARRIER:
	case OMPT_SYNC_EXPLICIT_BARRIER:
		return &openmp_barrier;
	case OMPT_SYNC_TASKWAIT:
		return &openmp_taskwait;
	case OMPT_SYNC_TASKGROUP:
		return &openmp_taskgroup;
	case OMPT_SYNC_REDUCTION:
	case OMPT_SYNC_TEAMS_BARRIER:
		return NULL;
	default:
		return &openmp_implicit_barrier;
	}
}

/* Only the master is given a site for the closing barrier: that of the fork. */
static bool is_fork_site(const void *site)
{
	return openmp_self && openmp_self->open_forks && openmp_self->open_forks->site == site;
}

/* The end of a region's closing barrier comes with no `parallel`, and in a worker only when that is
 * next woken. The end of the team closes it. */
static void on_wait(enum ompt_sync kind, enum ompt_endpoint endpoint, union ompt_data *parallel,
		    union ompt_data *task, const void *site)
{
	const struct call *call = call_of_wait(kind);

	if (!call || (!frames_top() && call == &openmp_implicit_barrier))
		return;
	if (endpoint == OMPT_BEGIN)
		frames_enter(FRAME_WAIT, call, runtime_code(is_fork_site(site) ? NULL : site));
	else if (parallel)
		frames_leave(FRAME_WAIT);
}

static void on_work(enum ompt_work kind, enum ompt_endpoint endpoint, union ompt_data *parallel,
		    union ompt_data *task, uint64_t count, const void *site)
{
	bool is_loop = kind == OMPT_WORK_LOOP ||
		       (kind >= OMPT_WORK_STATIC_LOOP && kind <= OMPT_WORK_OTHER_LOOP);

	if (!is_loop && kind != OMPT_WORK_SECTIONS)
		return;
	/* These never nest, and the end of one that was cancelled is not reported. */
	frames_leave(FRAME_WORK);
	if (endpoint == OMPT_BEGIN)
		frames_enter(FRAME_WORK, is_loop ? &openmp_loop : &openmp_sections,
			     runtime_code(site));
}

static void on_task_create(union ompt_data *creator, const void *frame, union ompt_data *task,
			   int flags, int has_dependences, const void *site)
{
	const void *code = runtime_code(site);
	struct span span;

	if (!(flags & OMPT_FLAG_EXPLICIT_TASK))
		return;
	span_enter(&span, &openmp_create_task, code);
	task->value = task_create(code);
	span_finish(&span);
}

static void on_task_schedule(union ompt_data *prior, enum ompt_task_status status,
			     union ompt_data *next)
{
	bool switches = status == OMPT_TASK_SWITCH || status == OMPT_TASK_YIELD;
	bool ends = status == OMPT_TASK_COMPLETE || status == OMPT_TASK_CANCEL ||
		    status == OMPT_TASK_DETACH;
	struct frame *frame = frames_find(FRAME_TASK);
	bool is_running = frame && prior && frame->task.id == prior->value;

	/* An untied task may go back to the one that it interrupted before it is complete. */
	if (is_running && (ends || (switches && frame->task.resumes == next))) {
		frame->task.complete = ends;
		frames_close(frame);
	} else if (switches && next && task_point(next->value) &&
		   (frame = task_begin(next->value))) {
		frame->task.resumes = prior;
	}
}

static void on_mutex_acquire(enum ompt_mutex kind, unsigned hint, unsigned implementation,
			     uint64_t lock, const void *site)
{
	if (kind == OMPT_MUTEX_CRITICAL)
		critical_begin((const void *)lock, runtime_code(site));
	else if (kind == OMPT_MUTEX_ORDERED)
		frames_enter(FRAME_WAIT, &openmp_ordered, runtime_code(site));
}

static void on_mutex_acquired(enum ompt_mutex kind, uint64_t lock, const void *site)
{
	if (kind == OMPT_MUTEX_CRITICAL)
		critical_acquired();
	else if (kind == OMPT_MUTEX_ORDERED)
		frames_leave(FRAME_WAIT);
}

static int initialize(ompt_lookup *lookup, int initial_device, union ompt_data *data)
{
	ompt_set_callback *set = (ompt_set_callback *)lookup("ompt_set_callback");

	if (!set)
		return 0;
	set(OMPT_PARALLEL_BEGIN, (ompt_function *)on_parallel_begin);
	set(OMPT_PARALLEL_END, (ompt_function *)on_parallel_end);
	set(OMPT_IMPLICIT_TASK, (ompt_function *)on_implicit_task);
	set(OMPT_SYNC_REGION_WAIT, (ompt_function *)on_wait);
	set(OMPT_WORK, (ompt_function *)on_work);
	set(OMPT_TASK_CREATE, (ompt_function *)on_task_create);
	set(OMPT_TASK_SCHEDULE, (ompt_function *)on_task_schedule);
	set(OMPT_MUTEX_ACQUIRE, (ompt_function *)on_mutex_acquire);
	set(OMPT_MUTEX_ACQUIRED, (ompt_function *)on_mutex_acquired);
	return 1;
}

static void finalize(union ompt_data *data)
{
}

/* A runtime calls this to ask for a tool, and has a definition of its own in case no library does.
 * It takes one tool, and the program's own comes first. */
ENTRY_POINT(struct ompt_tool *, ompt_start_tool, (unsigned version, const char *runtime))
{
	static struct ompt_tool tool = { initialize, finalize };
	struct ompt_tool *linked =
		((__typeof__(&ompt_start_tool))this_redirect->target)(version, runtime);
	const char *named = getenv("OMP_TOOL_LIBRARIES");

	if (!openmp_thread())
		return linked;
	if (!linked && !(named && *named))
		return &tool;
	definition_note("it has an OMPT tool of its own, so of OpenMP only the locks are recorded");
	return linked;
}
