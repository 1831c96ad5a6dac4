/* Tables about the run as a whole. */
#include "tools/report/catalogue.h"

#include "tools/analyse/findings/findings.h"
#include "tools/analyse/findings/hangs.h"
#include "tools/analyse/findings/notes.h"
#include "tools/analyse/profile/system.h"

#include <math.h>

static const char *command_of(const struct trace *trace)
{
	const GPtrArray *processes = trace->ranks->len ? trace->ranks : trace->processes;
	const struct process *first = processes->len ? processes->pdata[0] : NULL;

	return first && *first->command ? first->command : NULL;
}

/* Whether a time of 0 means only that such calls were left out. */
static bool is_hidden(unsigned hidden_activities, enum activity activity, uint64_t time)
{
	return !time && (activity == ACTIVITY_COMPUTE ? hidden_activities
						      : hidden_activities & 1U << activity);
}

static void add_share(struct table *table, const struct analysis *analysis, uint64_t time)
{
	if (analysis->parts.run->unknown_time &&
	    analysis->parts.run->unknown_time == analysis->parts.run->thread_time)
		table_empty(table, 1);
	else
		table_number(table, run_share(analysis->parts.run, time));
}

static void fill_summary(struct table *table, const struct analysis *analysis)
{
	const struct trace *trace = analysis->parts.run->trace;
	uint64_t spent[ACTIVITY_COUNT] = { 0 }, idle = 0, ranks = 0, processes = 0, threads = 0;

	for (guint i = 0; i < trace->locations->len; i++) {
		const struct thread_summary *thread = &analysis->parts.run->threads[i];
		const struct location *location = thread->location;

		if (!thread->selected)
			continue;

		/* An exec goes on with the process and the thread that made it. */
		bool is_new =
			location->thread > 0 || !location->process->is_exec ||
			!selection_has(analysis->parts.run->selection, location->process->parent);
		threads += is_new && location->type == OTF2_LOCATION_TYPE_CPU_THREAD;
		processes += is_new && location->thread == 0 &&
			     location->type != OTF2_LOCATION_TYPE_METRIC;
		ranks += location->thread == 0 && location->process->rank != NO_RANK;
		if (thread->is_helper)
			continue;
		for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
			spent[activity] += thread->spent[activity];
		idle += thread->idle;
	}

	table_text(table, trace->path);
	table_text(table, command_of(trace));
	table_take_text(table, analysis->findings
				       ? findings_verdict(analysis->parts.run, analysis->findings)
				       : NULL);
	table_take_text(table, crowding_describe(analysis->parts.run));
	table_time(table, analysis->parts.run->begin);
	table_time(table, analysis->parts.run->end - analysis->parts.run->begin);
	table_count(table, ranks);
	table_count(table, processes);
	table_count(table, threads);
	table_count(table, analysis->parts.run->records);
	table_time(table, analysis->parts.run->thread_time);
	for (int activity = 0; activity < ACTIVITY_UNKNOWN; activity++) {
		if (is_hidden(analysis->parts.run->hidden_activities, activity, spent[activity]))
			table_empty(table, 1);
		else
			add_share(table, analysis, spent[activity]);
	}
	add_share(table, analysis, idle);
	table_time(table, analysis->parts.run->unknown_time);
	table_number(table, (double)analysis->parts.run->unknown_time /
				    (double)MAX(analysis->parts.run->thread_time, 1));
	table_number(table, system_joules(analysis->parts.run));
}

const struct table_kind summary_table = {
	.name = "summary",
	.title = "Run",
	.columns =
		(const struct column[]){
			{ "trace", "trace", CELL_TEXT },
			{ "command", "command", CELL_TEXT },
			{ "verdict", "verdict", CELL_TEXT },
			{ "crowding", "too few cores", CELL_TEXT },
			{ "begin_seconds", NULL, CELL_SECONDS },
			{ "seconds", "elapsed", CELL_SECONDS },
			{ "ranks", "ranks", CELL_COUNT },
			{ "processes", "processes", CELL_COUNT },
			{ "threads", "threads", CELL_COUNT },
			{ "events", "events", CELL_COUNT },
			{ "thread_seconds", NULL, CELL_SECONDS },
			{ "compute_share", "own code", CELL_SHARE },
			{ "mpi_share", "MPI", CELL_SHARE },
			{ "sync_share", "thread and process calls", CELL_SHARE },
			{ "io_share", "I/O", CELL_SHARE },
			{ "sleep_share", "asleep", CELL_SHARE },
			{ "gpu_share", "GPU calls", CELL_SHARE, .hides_zeros = true },
			{ "other_share", "other", CELL_SHARE },
			{ "idle_share", "idle", CELL_SHARE },
			{ "unknown_seconds", NULL, CELL_SECONDS },
			{ "unknown_share", "not recorded, and left out of these", CELL_SHARE },
			{ "joules", "joules", CELL_NUMBER },
			{ 0 },
		},
	.fill = fill_summary,
	.layout = LAYOUT_RECORD,
	.needs_only_profile = true,
};

static void add_cause(struct table *table, const struct analysis *analysis,
		      const struct finding *finding)
{
	table_text(table, finding->cause);
	table_text(table, finding->cause_site);
	if (finding->cause_process)
		catalogue_rank(table, analysis, finding->cause_process);
	else
		table_empty(table, 1);
	if (finding->cause_thread)
		table_count(table, finding->cause_thread->thread);
	else
		table_empty(table, 1);
	table_number(table, finding->saving ? seconds_of(finding->saving) : NAN);
	table_number(table,
		     finding->saving_if_spread ? seconds_of(finding->saving_if_spread) : NAN);
	table_text(table, finding->chain);
}

static void fill_findings(struct table *table, const struct analysis *analysis)
{
	const GArray *findings = analysis->findings;

	for (guint i = 0; i < findings->len; i++) {
		const struct finding *finding = &g_array_index(findings, struct finding, i);

		table_text(table, finding->kind);
		table_text(table, finding->title);
		table_time(table, finding->time);
		table_number(table, run_share(analysis->parts.run, finding->time));
		table_text(table, finding->site);
		table_text(table, finding->text);
		table_text(table, finding->advice);
		catalogue_launch(table, finding->launch);
		add_cause(table, analysis, finding);
		if (!finding->moment.end) {
			table_empty(table, 4);
			continue;
		}
		table_time(table, finding->moment.begin);
		table_time(table, finding->moment.end);
		table_count(table, run_location(analysis->parts.run, finding->moment.location)->id);
		if (finding->moment_cause)
			table_count(table, finding->moment_cause->id);
		else
			table_empty(table, 1);
	}
}

const struct table_kind findings_table = {
	.name = "findings",
	.title = "Findings",
	.explanation = "The largest saving first; savings add up. Other times are summed over "
		       "ranks and threads.",
	.columns =
		(const struct column[]){
			{ "kind", NULL, CELL_TEXT },
			{ "title", NULL, CELL_TEXT },
			{ "seconds", NULL, CELL_SECONDS },
			{ "share", NULL, CELL_SHARE },
			{ "site", NULL, CELL_TEXT },
			{ "text", NULL, CELL_TEXT },
			{ "advice", NULL, CELL_TEXT },
			{ "launch", NULL, CELL_INTEGER },
			{ "cause", NULL, CELL_TEXT },
			{ "cause_site", NULL, CELL_TEXT },
			{ "cause_rank", NULL, CELL_INTEGER },
			{ "cause_thread", NULL, CELL_INTEGER },
			{ "saving_seconds", NULL, CELL_SECONDS },
			{ "saving_if_spread_seconds", NULL, CELL_SECONDS },
			{ "chain", NULL, CELL_TEXT },
			{ "begin_seconds", NULL, CELL_SECONDS },
			{ "end_seconds", NULL, CELL_SECONDS },
			{ "location", NULL, CELL_INTEGER },
			{ "cause_location", NULL, CELL_INTEGER },
			{ 0 },
		},
	.fill = fill_findings,
	.layout = LAYOUT_FINDINGS,
};

static const char *role_of(const struct thread_summary *thread)
{
	if (location_is_beside_threads(thread->location))
		return location_is_stream(thread->location) ? "GPU stream" : "ranges";
	if (thread->location->is_of_driver)
		return "GPU driver";
	return thread->is_helper ? "MPI library or launcher" : NULL;
}

static void add_thread(struct table *table, const struct analysis *analysis,
		       const struct thread_summary *thread)
{
	const struct location *location = thread->location;

	table_take_text(table, run_thread_label(analysis->parts.run, location->index));
	table_text(table, location->name);
	table_count(table, location->id);
	catalogue_rank(table, analysis, location->process);
	table_count(table, location->thread);
	table_text(table, location->process->host);
	table_time(table,
		   selection_overlap(analysis->parts.run->selection, thread->begin, thread->end));
	for (int activity = 0; activity < ACTIVITY_COUNT; activity++) {
		if (is_hidden(location->process->hidden_activities, activity,
			      thread->spent[activity]))
			table_empty(table, 1);
		else
			table_time(table, thread->spent[activity]);
	}
	table_time(table, thread->idle);
	if (thread->location->process->is_attached) {
		table_empty(table, 2);
	} else {
		table_time(table, thread->waiting);
		table_time(table, thread->critical);
	}
	table_text(table, role_of(thread));
	if (!thread->has_switches) {
		table_empty(table, 4);
		return;
	}
	table_count(table, thread->context_switches);
	table_time(table, thread->off_cpu[CPU_PREEMPTED]);
	table_time(table, thread->off_cpu[CPU_SLEEPING] + thread->off_cpu[CPU_PREEMPTED] +
				  thread->off_cpu[CPU_WOKEN]);
	table_time(table, system_noise(thread));
}

static void fill_threads(struct table *table, const struct analysis *analysis)
{
	for (int helpers = 0; helpers <= 1; helpers++) {
		for (guint i = 0; i < analysis->parts.run->trace->locations->len; i++) {
			const struct thread_summary *thread = &analysis->parts.run->threads[i];

			if (thread->selected && thread->is_helper == helpers &&
			    thread->location->type != OTF2_LOCATION_TYPE_METRIC)
				add_thread(table, analysis, thread);
		}
	}
}

const struct table_kind threads_table = {
	.name = "threads",
	.title = "Ranks and threads",
	.explanation = "Sync is time in thread and process calls. Waiting is the part of MPI and "
		       "sync that others caused.",
	.columns =
		(const struct column[]){
			{ "label", "thread", CELL_TEXT },
			{ "name", NULL, CELL_TEXT },
			{ "location", NULL, CELL_INTEGER },
			{ "rank", NULL, CELL_INTEGER },
			{ "thread", NULL, CELL_INTEGER },
			{ "host", NULL, CELL_TEXT },
			{ "seconds", "life", CELL_SECONDS },
			{ "compute_seconds", "own code", CELL_SECONDS },
			{ "mpi_seconds", "MPI", CELL_SECONDS },
			{ "sync_seconds", "sync", CELL_SECONDS },
			{ "io_seconds", "I/O", CELL_SECONDS },
			{ "sleep_seconds", "asleep", CELL_SECONDS, .hides_zeros = true },
			{ "gpu_seconds", "GPU calls", CELL_SECONDS, .hides_zeros = true },
			{ "other_seconds", "other", CELL_SECONDS, .hides_zeros = true },
			{ "unknown_seconds", "not recorded", CELL_SECONDS, .hides_zeros = true },
			{ "idle_seconds", "idle", CELL_SECONDS, .hides_zeros = true },
			{ "wait_seconds", "waiting", CELL_SECONDS },
			{ "critical_seconds", "critical path", CELL_SECONDS },
			{ "helper", "left out of shares", CELL_TEXT },
			{ "context_switches", NULL, CELL_COUNT },
			{ "preempted_seconds", "preempted", CELL_SECONDS },
			{ "off_cpu_seconds", "off CPU", CELL_SECONDS },
			{ "noise_seconds", NULL, CELL_SECONDS },
			{ 0 },
		},
	.fill = fill_threads,
	.order = "critical_seconds",
};

static void fill_stacks(struct table *table, const struct analysis *analysis)
{
	struct results results = parts_results(&analysis->parts);
	g_autoptr(GArray) stacks = hangs_list_stacks(&results);

	for (guint i = 0; i < stacks->len; i++) {
		const struct last_stack *stack = &g_array_index(stacks, struct last_stack, i);

		table_count(table, stack->threads);
		table_text(table, stack->who);
		table_text(table, stack->stack);
		table_text(table, stack->awaits);
	}
}

const struct table_kind stacks_table = {
	.name = "stacks",
	.title = "Where each thread was at the end",
	.explanation = "The innermost call first. Threads that are alike share a row.",
	.columns =
		(const struct column[]){
			{ "threads", NULL, CELL_COUNT },
			{ "label", "threads", CELL_TEXT },
			{ "stack", "stack", CELL_TEXT },
			{ "waits_for", "the first waits for", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_stacks,
};

static void fill_notes(struct table *table, const struct analysis *analysis)
{
	struct results results = parts_results(&analysis->parts);
	g_autoptr(GPtrArray) notes = notes_of(&results);

	for (guint i = 0; i < notes->len; i++)
		table_text(table, notes->pdata[i]);
}

const struct table_kind notes_table = {
	.name = "notes",
	.title = "What the trace lacks",
	.columns = (const struct column[]){ { "text", "note", CELL_TEXT }, { 0 } },
	.fill = fill_notes,
	.layout = LAYOUT_SENTENCES,
};
