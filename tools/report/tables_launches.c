/* Tables of efficiency: of the whole run, and of each MPI launch. */
#include "tools/report/catalogue.h"

#include "tools/analyse/profile/efficiency.h"
#include "tools/analyse/profile/launches.h"

#include <math.h>

/* clang-format off */
#define EFFICIENCY_COLUMNS \
	{ "load_balance", "load balance", CELL_SHARE }, \
	{ "communication", "communication", CELL_SHARE }, \
	{ "parallel", "parallel", CELL_SHARE }, \
	{ "mpi_load_balance", "MPI load balance", CELL_SHARE }, \
	{ "mpi_communication", "MPI communication", CELL_SHARE }, \
	{ "mpi_parallel", "MPI parallel", CELL_SHARE }
/* clang-format on */

static void add_three(struct table *table, struct efficiency efficiency)
{
	table_number(table, efficiency.load_balance);
	table_number(table, efficiency.communication);
	table_number(table, efficiency.parallel);
}

static void add_efficiency(struct table *table, struct efficiency threads, struct efficiency ranks)
{
	add_three(table, threads);
	if (ranks.members < threads.members || isnan(threads.parallel))
		add_three(table, ranks);
	else
		table_empty(table, 3);
}

static void fill_efficiency(struct table *table, const struct analysis *analysis)
{
	struct efficiency threads =
		efficiency_of(analysis->parts.run, analysis->launches, EFFICIENCY_OF_THREADS);

	add_efficiency(table, threads,
		       efficiency_of(analysis->parts.run, analysis->launches, EFFICIENCY_OF_RANKS));
	table_number(table, threads.asleep);
	table_text(table,
		   isnan(threads.parallel) ? "useful time, since the trace lacks calls" : NULL);
}

const struct table_kind efficiency_table = {
	.name = "efficiency",
	.title = "Efficiency",
	.explanation = "POP metrics; 100% is ideal. Parallel is load balance times communication.",
	.columns =
		(const struct column[]){
			EFFICIENCY_COLUMNS,
			{ "sleep_share", "sleep, of what these count as work", CELL_SHARE },
			{ NULL, "unknown", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_efficiency,
	.layout = LAYOUT_RECORD,
	.needs_only_profile = true,
};

static void add_launch(struct table *table, const struct analysis *analysis, uint32_t launch)
{
	const struct selection *selection = analysis->parts.run->selection;
	const GPtrArray *processes = analysis->launches->processes->pdata[launch];
	const struct process *first = processes->pdata[0];
	uint64_t begin = UINT64_MAX, end = 0, startup = 0, ranks = 0, traced = 0;

	for (; ranks < processes->len; ranks++) {
		const struct process *process = processes->pdata[ranks];

		if (process->rank == NO_RANK)
			break;

		const struct location *main_thread = process->locations->pdata[0];
		const struct thread_summary *thread =
			&analysis->parts.run->threads[main_thread->index];
		if (!thread_is_working(thread))
			continue;
		begin = MIN(begin, thread->begin);
		end = MAX(end, thread->end);
		startup += selection_overlap(selection, thread->init_begin, thread->work_begin);
		traced++;
	}
	if (!selection_overlap(selection, begin, end))
		return;
	table_count(table, launch);
	table_count(table, first->rank);
	table_count(table, ranks);
	table_time(table, selection_clamp(selection, begin));
	table_time(table, selection_overlap(selection, begin, end));
	table_time(table, startup / MAX(traced, 1));
	add_efficiency(table,
		       efficiency_of_launch(analysis->parts.run, analysis->launches, launch,
					    EFFICIENCY_OF_THREADS),
		       efficiency_of_launch(analysis->parts.run, analysis->launches, launch,
					    EFFICIENCY_OF_RANKS));
	table_text(table, *first->command ? first->command : NULL);
}

static void fill_launches(struct table *table, const struct analysis *analysis)
{
	uint32_t count = launches_are_apart(analysis->launches, analysis->parts.run)
				 ? launches_count(analysis->launches)
				 : 0;

	for (uint32_t launch = 1; launch <= count; launch++)
		add_launch(table, analysis, launch);
}

const struct table_kind launches_table = {
	.name = "launches",
	.title = "MPI launches",
	.explanation = "Ranks are compared only with those of their own launch.",
	.columns =
		(const struct column[]){
			{ "launch", "launch", CELL_INTEGER },
			{ "first_rank", "first rank", CELL_INTEGER },
			{ "ranks", "ranks", CELL_COUNT },
			{ "begin_seconds", "at", CELL_SECONDS },
			{ "seconds", "elapsed", CELL_SECONDS },
			{ "startup_seconds", "MPI_Init", CELL_SECONDS },
			EFFICIENCY_COLUMNS,
			{ "command", "command", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_launches,
	.needs_only_profile = true,
};
