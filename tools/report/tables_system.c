/* Tables about the operating system's part in the run. */
#include "tools/report/catalogue.h"

#include "tools/analyse/profile/system.h"

static void add_noise(struct table *table, const struct analysis *analysis,
		      const struct process *process)
{
	struct thread_summary sum = { 0 };
	uint64_t life = 0;

	for (guint i = 0; i < process->locations->len; i++) {
		const struct thread_summary *thread =
			&analysis->parts.run->threads
				 [((const struct location *)process->locations->pdata[i])->index];

		if (!thread->selected || thread->is_helper)
			continue;
		life += selection_overlap(analysis->parts.run->selection, thread->begin,
					  thread->end);
		sum.has_switches |= thread->has_switches;
		sum.context_switches += thread->context_switches;
		sum.preemptions += thread->preemptions;
		sum.interrupted += thread->interrupted;
		for (int state = 0; state < CPU_STATES; state++)
			sum.off_cpu[state] += thread->off_cpu[state];
	}
	if (!sum.has_switches && !sum.interrupted)
		return;
	table_text(table, process->label);
	catalogue_rank(table, analysis, process);
	table_time(table, system_noise(&sum));
	table_number(table, (double)system_noise(&sum) / (double)life);
	table_time(table, sum.off_cpu[CPU_PREEMPTED]);
	table_time(table, sum.off_cpu[CPU_WOKEN]);
	table_time(table, sum.interrupted);
	table_time(table, sum.off_cpu[CPU_SLEEPING]);
	table_count(table, sum.context_switches);
	table_count(table, sum.preemptions);
	table_text(table, system_main_rival(analysis->parts.system, process));
}

static void fill_noise(struct table *table, const struct analysis *analysis)
{
	for (guint i = 0; i < analysis->parts.run->trace->processes->len; i++)
		add_noise(table, analysis, analysis->parts.run->trace->processes->pdata[i]);
}

const struct table_kind noise_table = {
	.name = "noise",
	.title = "Operating-system noise",
	.explanation = "Noise is time in which a thread could have run: preempted, woken but with "
		       "no CPU yet, or interrupted.",
	.columns =
		(const struct column[]){
			{ "label", "process", CELL_TEXT },
			{ "rank", NULL, CELL_INTEGER },
			{ "noise_seconds", "noise", CELL_SECONDS },
			{ "noise_share", "share", CELL_SHARE },
			{ "preempted_seconds", "preempted", CELL_SECONDS },
			{ "woken_seconds", "woken", CELL_SECONDS },
			{ "interrupted_seconds", "interrupted", CELL_SECONDS },
			{ "sleeping_seconds", "sleeping", CELL_SECONDS },
			{ "context_switches", "switches", CELL_COUNT },
			{ "preemptions", NULL, CELL_COUNT },
			{ "preempted_by", "mostly by", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_noise,
	.order = "noise_seconds",
};

static void fill_off_cpu(struct table *table, const struct analysis *analysis)
{
	for (guint i = 0; i < analysis->parts.run->tree->places->len; i++) {
		const struct place *place = analysis->parts.run->tree->places->pdata[i];
		const struct off_cpu *off =
			g_hash_table_lookup(analysis->parts.system->off_cpu_by_place, place);

		if (!off)
			continue;
		table_time(table, off->time[CPU_SLEEPING] + off->time[CPU_PREEMPTED] +
					  off->time[CPU_WOKEN]);
		table_time(table, off->time[CPU_SLEEPING]);
		table_time(table, off->time[CPU_PREEMPTED]);
		table_time(table, off->time[CPU_WOKEN]);
		table_count(table, off->switches);
		table_text(table, place->region ? place->region->name : "(outside all calls)");
		table_text(table, place->region ? place->site : NULL);
	}
}

const struct table_kind off_cpu_table = {
	.name = "off_cpu",
	.title = "Time off the CPU by call site",
	.columns =
		(const struct column[]){
			{ "seconds", "off CPU", CELL_SECONDS },
			{ "sleeping_seconds", "sleeping", CELL_SECONDS },
			{ "preempted_seconds", "preempted", CELL_SECONDS },
			{ "woken_seconds", NULL, CELL_SECONDS },
			{ "context_switches", "switches", CELL_COUNT },
			{ "call", "call", CELL_TEXT },
			{ "site", "site", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_off_cpu,
	.order = "seconds",
};

static void add_kernel_total(void *name, void *value, void *table)
{
	const struct kernel_total *total = value;

	table_count(table, total->count_in_job);
	table_time(table, total->time_in_job);
	table_count(table, total->count);
	table_time(table, total->time);
	table_time(table, total->longest);
	table_text(table, total->name);
}

static void fill_kernel(struct table *table, const struct analysis *analysis)
{
	g_hash_table_foreach(analysis->parts.system->kernel_totals, add_kernel_total, table);
}

const struct table_kind kernel_table = {
	.name = "kernel",
	.title = "Kernel events",
	.explanation = "The first figures are of the job's threads. Those of the hosts add other "
		       "tasks and idle CPUs.",
	.columns =
		(const struct column[]){
			{ "count", "count", CELL_COUNT },
			{ "seconds", "time", CELL_SECONDS },
			{ "host_count", "on the hosts", CELL_COUNT },
			{ "host_seconds", "time there", CELL_SECONDS },
			{ "longest_seconds", "longest", CELL_SECONDS },
			{ "name", "event", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_kernel,
	.order = "seconds",
};
