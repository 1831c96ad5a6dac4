#include "tools/analyse/profile/helpers.h"

#include <string.h>

/* A process that spends this part of its life waiting for others only drives the job. */
#define LAUNCHER_WAITING_SHARE 0.9

struct helpers {
	struct run *run;
	const struct lineage *lineage;
	bool *is_of_mpi; /* By process index: the MPI library started it. */

	/* The process being read: its latest MPI_Init and MPI_Finalize. */
	struct moment init, finalize;

	/* The thread being read: */
	struct thread_summary *thread;
	uint64_t waiting;
	bool calls_mpi, calls_sync;
};

struct helpers *helpers_new(struct run *run, const struct lineage *lineage)
{
	struct helpers *helpers = g_new0(struct helpers, 1);

	helpers->run = run;
	helpers->lineage = lineage;
	helpers->is_of_mpi = g_new0(bool, run->trace->processes->len);
	return helpers;
}

void helpers_free(struct helpers *helpers)
{
	g_free(helpers->is_of_mpi);
	g_free(helpers);
}

/* Job starters and their daemons, and what users put around them. */
static bool has_launcher_name(const struct process *process)
{
	static const char *const patterns[] = { "mpirun*", "mpiexec*", "orterun", "orted", "prte*",
						"hydra_*", "srun",     "sh",      "dash",  "bash",
						"zsh",     "timeout",  "time" };
	const char *command = *process->command ? process->command : process->name;
	g_autofree char *first_word = g_strndup(command, strcspn(command, " "));
	g_autofree char *program = g_path_get_basename(first_word);

	for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
		if (g_pattern_match_simple(patterns[i], program))
			return true;
	return false;
}

static bool is_helper_process(const struct helpers *helpers, const struct process *process)
{
	if (process->rank != NO_RANK || !helpers->run->trace->ranks->len)
		return false;
	return helpers->is_of_mpi[process->index] || has_launcher_name(process) ||
	       (process->parent && g_str_equal(process->end, END_JOB_STARTER));
}

static bool lies_in(struct moment call, uint64_t time)
{
	return time > call.begin && time <= call.end;
}

static bool is_mpi_thread(const struct helpers *helpers)
{
	const struct run *run = helpers->run;
	const struct thread_summary *thread = helpers->thread;
	struct creation creation = lineage_creation(helpers->lineage, thread->location);

	if (thread->location->thread == 0 || thread->is_team_worker)
		return false;
	if (thread->location->is_of_mpi)
		return true;
	if (helpers->calls_mpi)
		return false;
	if (creation.creator)
		return creation.is_inside_mpi || run->threads[creation.creator->index].is_helper;
	/* tracerun never recorded locks or sleeps in a thread that MPI started. */
	if (helpers->calls_sync && g_str_has_prefix(run->trace->creator, "tracerun"))
		return false;
	return lies_in(helpers->init, thread->begin) || lies_in(helpers->finalize, thread->begin);
}

static void judge(struct helpers *helpers)
{
	const struct location *location = helpers->thread->location;

	helpers->thread->is_helper =
		location->type != OTF2_LOCATION_TYPE_CPU_THREAD || location->is_of_driver ||
		is_helper_process(helpers, location->process) || is_mpi_thread(helpers);
}

void helpers_begin_thread(struct helpers *helpers, const struct location *location)
{
	const struct process *process = location->process;

	if (location->thread == 0) {
		helpers->init = helpers->finalize = (struct moment){ 0 };
		helpers->is_of_mpi[process->index] |=
			process->parent && helpers->is_of_mpi[process->parent->index];
	}
	helpers->thread = &helpers->run->threads[location->index];
	helpers->waiting = 0;
	helpers->calls_mpi = helpers->calls_sync = false;
	judge(helpers);
}

static void leave_call(struct helpers *helpers, const struct event *event)
{
	const struct call_node *node = run_node(helpers->run, event);
	struct moment call = { event->frame->entered, event->time };

	if (node->place->kind == CALL_MPI_INIT)
		helpers->init = call;
	else if (node->place->kind == CALL_MPI_FINALIZE)
		helpers->finalize = call;
	if (node->activity == ACTIVITY_SYNC && node->parent->activity != ACTIVITY_SYNC)
		helpers->waiting += call.end - call.begin;
	helpers->calls_mpi |= node->activity == ACTIVITY_MPI;
	helpers->calls_sync |= node->activity == ACTIVITY_SYNC || node->activity == ACTIVITY_SLEEP;
	if (event->leave.started && node->activity == ACTIVITY_MPI)
		helpers->is_of_mpi[event->leave.started->index] = true;
}

void helpers_add(struct helpers *helpers, const struct event *event)
{
	if (event->kind == EVENT_LEAVE)
		leave_call(helpers, event);
	else if (event->kind == EVENT_THREAD_BEGIN)
		judge(helpers);
}

void helpers_end_thread(struct helpers *helpers)
{
	struct thread_summary *thread = helpers->thread;
	const struct process *process = thread->location->process;

	judge(helpers);
	if (helpers->run->trace->ranks->len && process->rank == NO_RANK &&
	    process->locations->len == 1 &&
	    (double)helpers->waiting >
		    LAUNCHER_WAITING_SHARE * (double)(thread->end - thread->begin))
		thread->is_helper = true;
}
