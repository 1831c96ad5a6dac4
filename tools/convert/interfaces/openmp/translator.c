/* Translates OpenMP's forks, teams, tasks and locks. */
#include "tools/convert/interfaces/pthread/translator.h"
#include "tools/convert/interfaces/openmp/rosters.h"

enum scope_kind {
	SCOPE_FORK,
	SCOPE_TEAM,
	SCOPE_TASK,
};

/* What a thread has begun and must end, whichever records are missing. */
struct scope {
	enum scope_kind kind;
	size_t depth;      /* The regions that were open before it. */
	OTF2_CommRef team; /* The innermost, or undefined. */
	task_t task;       /* The one that runs in it. */
	struct team_begin begin;
};

static struct rosters *rosters_of(struct process *process)
{
	if (!process->state[TRANSLATOR_openmp])
		process->state[TRANSLATOR_openmp] = rosters_new();
	return process->state[TRANSLATOR_openmp];
}

static void define(void *conversion, struct process *process, const struct record *record)
{
	if (record->kind == DEFINE_OPENMP_SEAT && record_as(record, struct seat_definition))
		rosters_add_seat(rosters_of(process), record->payload);
}

static void prepare(void *data)
{
	const struct conversion *conversion = data;
	const GPtrArray *processes = conversion->processes;

	for (guint i = 0; i < processes->len; i++)
		rosters_register(rosters_of(processes->pdata[i]), processes->pdata[i]);
}

static void begin_track(void *conversion, struct track *track)
{
	track->state[TRANSLATOR_openmp] = g_array_new(FALSE, FALSE, sizeof(struct scope));
}

static GArray *scopes_of(const struct track *track)
{
	return track->state[TRANSLATOR_openmp];
}

static struct scope innermost(const struct track *track)
{
	const GArray *scopes = scopes_of(track);

	return scopes->len ? g_array_index(scopes, struct scope, scopes->len - 1)
			   : (struct scope){ .team = OTF2_UNDEFINED_COMM };
}

static struct scope *push(struct track *track, enum scope_kind kind)
{
	GArray *scopes = scopes_of(track);
	struct scope scope = innermost(track);

	scope.kind = kind;
	scope.depth = track_depth(track);
	g_array_append_val(scopes, scope);
	return &g_array_index(scopes, struct scope, scopes->len - 1);
}

typedef OTF2_ErrorCode task_writer(OTF2_EvtWriter *writer, OTF2_AttributeList *attributes,
				   OTF2_TimeStamp time, OTF2_CommRef team, uint32_t creator,
				   uint32_t generation);

/* OTF2 knows a task only within a team. */
static void write_task(struct track *track, task_writer *write, task_t task)
{
	OTF2_CommRef team = innermost(track).team;

	if (team != OTF2_UNDEFINED_COMM)
		write(track->writer, NULL, track->now, team, task_number(task),
		      task_generation(task));
}

static void pop(struct track *track, bool task_complete)
{
	struct scope scope = innermost(track);

	g_array_set_size(scopes_of(track), scopes_of(track)->len - 1);
	if (scope.kind == SCOPE_FORK) {
		OTF2_EvtWriter_ThreadJoin(track->writer, NULL, track->now, OTF2_PARADIGM_OPENMP);
	} else if (scope.kind == SCOPE_TASK) {
		if (task_complete)
			write_task(track, OTF2_EvtWriter_ThreadTaskComplete, scope.task);
		write_task(track, OTF2_EvtWriter_ThreadTaskSwitch, innermost(track).task);
	} else if (scope.team != OTF2_UNDEFINED_COMM) {
		OTF2_EvtWriter_ThreadTeamEnd(track->writer, NULL, track->now, scope.team);
	}
}

/* An end whose beginning is missing is dropped. */
static void end(struct track *track, enum scope_kind kind, bool task_complete)
{
	if (!scopes_of(track)->len || innermost(track).kind != kind)
		return;
	track_unwind(track, innermost(track).depth);
	pop(track, task_complete);
}

static void begin_team(struct track *track, const struct team_begin *begin)
{
	struct scope *scope = push(track, SCOPE_TEAM);

	scope->begin = *begin;
	scope->task = task_make(0, begin->number, 0);
	scope->team = rosters_team(rosters_of(track->process), begin, track->stream);
	if (scope->team != OTF2_UNDEFINED_COMM)
		OTF2_EvtWriter_ThreadTeamBegin(track->writer, NULL, track->now, scope->team);
}

static void event(void *data, struct track *track, const struct record *record)
{
	const struct conversion *conversion = data;
	const task_t *task = record_as(record, task_t);

	if (conversion->request->rules.skipped_interfaces & INTERFACE_OPENMP)
		return;
	if (record->kind == EVENT_OPENMP_FORK) {
		push(track, SCOPE_FORK);
		OTF2_EvtWriter_ThreadFork(track->writer, NULL, track->now, OTF2_PARADIGM_OPENMP,
					  record->argument);
	} else if (record->kind == EVENT_OPENMP_JOIN) {
		end(track, SCOPE_FORK, false);
	} else if (record->kind == EVENT_OPENMP_TEAM_BEGIN &&
		   record_as(record, struct team_begin)) {
		begin_team(track, record->payload);
	} else if (record->kind == EVENT_OPENMP_TEAM_END) {
		end(track, SCOPE_TEAM, false);
	} else if (record->kind == EVENT_OPENMP_TASK_CREATE && task) {
		write_task(track, OTF2_EvtWriter_ThreadTaskCreate, *task);
	} else if (record->kind == EVENT_OPENMP_TASK_BEGIN && task) {
		push(track, SCOPE_TASK)->task = *task;
		write_task(track, OTF2_EvtWriter_ThreadTaskSwitch, *task);
	} else if (record->kind == EVENT_OPENMP_TASK_END) {
		end(track, SCOPE_TASK, record->argument);
	} else if (record->kind == EVENT_OPENMP_ACQUIRE) {
		pthread_write_acquire(track, OTF2_PARADIGM_OPENMP, record);
	} else if (record->kind == EVENT_OPENMP_RELEASE) {
		pthread_write_release(track, OTF2_PARADIGM_OPENMP, record);
	}
}

/* A worker that was never woken again has not recorded the end of its last team. */
static void settle_track(void *conversion, struct track *track)
{
	const struct process *process = track->process;
	struct scope scope = innermost(track);
	uint64_t ticks = scope.kind == SCOPE_TEAM
				 ? rosters_ended(rosters_of(track->process), &scope.begin)
				 : 0;

	if (!ticks || process_time(process, ticks) > process->end)
		return;
	track->now = MAX(track->now, process_time(process, ticks));
	track_close(track, scope.depth);
	pop(track, false);
}

static void interrupt_track(void *conversion, struct track *track)
{
	while (scopes_of(track)->len) {
		track_cut_off(track, innermost(track).depth);
		pop(track, false);
	}
}

static void end_track(void *conversion, struct track *track)
{
	g_array_unref(scopes_of(track));
}

static void finish(void *data)
{
	const GPtrArray *processes = ((struct conversion *)data)->processes;

	for (guint i = 0; i < processes->len; i++)
		rosters_free(rosters_of(processes->pdata[i]));
}

const struct translator openmp_translator = {
	.define = define,
	.prepare = prepare,
	.begin_track = begin_track,
	.event = event,
	.settle_track = settle_track,
	.interrupt_track = interrupt_track,
	.end_track = end_track,
	.finish = finish,
};
