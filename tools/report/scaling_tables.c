#include "tools/report/scaling_tables.h"

#include "tools/analyse/runs/scaling_findings.h"
#include "tools/report/catalogue.h"

#include <math.h>

static const struct table_kind study_table = {
	.name = "summary",
	.title = "Scaling",
	.columns =
		(const struct column[]){
			{ "command", "program", CELL_TEXT },
			{ "mode", "scaling", CELL_TEXT },
			{ "verdict", "verdict", CELL_TEXT },
			{ "trace", "findings are about", CELL_TEXT },
			{ 0 },
		},
	.layout = LAYOUT_RECORD,
};

static void fill_study(struct table *table, const struct scaling *scaling)
{
	table_text(table, *scaling->largest->program ? scaling->largest->program : NULL);
	table_text(table, scaling->is_weak ? "weak" : "strong");
	table_take_text(table, scaling_verdict(scaling));
	table_text(table, scaling_can_judge(scaling) ? scaling->largest->path : NULL);
}

static const struct table_kind runs_table = {
	.name = "runs",
	.title = "Runs",
	.explanation = "Without MPI's start and end. The last four shares are the parts of the "
		       "efficiency.",
	.columns =
		(const struct column[]){
			{ "trace", "trace", CELL_TEXT },
			{ "ranks", "ranks", CELL_COUNT, .hides_zeros = true },
			{ "threads", "threads", CELL_COUNT },
			{ "seconds", "time", CELL_SECONDS },
			{ "whole_seconds", NULL, CELL_SECONDS },
			{ "speedup", "speed-up", CELL_NUMBER },
			{ "efficiency", "efficiency", CELL_SHARE },
			{ "parallel", NULL, CELL_SHARE },
			{ "load_balance", "load balance", CELL_SHARE },
			{ "serialisation", "serialisation", CELL_SHARE },
			{ "transfer", "transfer", CELL_SHARE },
			{ "computation", "computation", CELL_SHARE },
			{ "crowding", "too few cores", CELL_TEXT },
			{ 0 },
		},
	.is_short = true,
};

static void add_run(struct table *table, const struct scaling *scaling, const struct digest *run)
{
	table_text(table, run->path);
	table_count(table, run->ranks);
	table_count(table, run->workers.count);
	table_time(table, run->elapsed);
	table_time(table, run->whole);
	table_number(table, scaling_speedup(scaling, run));
	table_number(table, scaling_efficiency(scaling, run));
	table_number(table, digest_parallel_efficiency(run));
	table_number(table, run->load_balance);
	table_number(table, run->serialisation);
	table_number(table, run->transfer);
	table_number(table, isnan(run->transfer) ? NAN : scaling_of_computation(scaling, run));
	table_text(table, run->crowding);
}

static const struct column excess_columns[] = {
	{ "name", "name", CELL_TEXT },
	{ "cost_seconds", "cost", CELL_SECONDS_CHANGE },
	{ "smallest_seconds", "smallest run", CELL_SECONDS },
	{ "largest_seconds", "largest run", CELL_SECONDS },
	{ "ideal_seconds", "if it scaled", CELL_SECONDS },
	{ "site", NULL, CELL_TEXT },
	{ 0 },
};

static const struct table_kind function_costs = {
	.name = "regions",
	.title = "Functions and calls",
	.explanation = "Time on the critical path. A function includes the libraries and the I/O "
		       "beneath it.",
	.columns = excess_columns,
	.order = "cost_seconds",
};

static const struct table_kind wait_costs = {
	.name = "waits",
	.title = "Waiting",
	.explanation = "The mean over ranks and threads.",
	.columns = excess_columns,
	.order = "cost_seconds",
};

static void add_costs(struct table *table, const struct scaling *scaling, const GPtrArray *costs)
{
	for (guint i = 0; scaling_can_judge(scaling) && i < costs->len; i++) {
		const struct cost *cost = costs->pdata[i];
		struct excess excess = scaling_excess(scaling, cost);

		if (excess.largest <= 0 && excess.smallest <= 0)
			continue;
		table_text(table, cost->name);
		table_number(table, (excess.largest - excess.ideal) / NANOSECONDS_PER_SECOND);
		table_time(table, (uint64_t)excess.smallest);
		table_time(table, (uint64_t)excess.largest);
		table_time(table, (uint64_t)excess.ideal);
		table_text(table, cost->site);
	}
}

static void fill_findings(struct table *table, const struct scaling *scaling)
{
	g_autoptr(GArray) findings = scaling_findings(scaling);
	struct analysis with_findings = *scaling->analysis;

	with_findings.findings = findings;
	findings_table.fill(table, &with_findings);
}

const struct table_kind *const scaling_tables[] = { &study_table,    &runs_table, &findings_table,
						    &function_costs, &wait_costs, NULL };

void scaling_tables_fill(struct table *table, const struct scaling *scaling)
{
	if (table->kind == &study_table)
		fill_study(table, scaling);
	else if (table->kind == &findings_table)
		fill_findings(table, scaling);
	else if (table->kind == &function_costs)
		add_costs(table, scaling, scaling->largest->costs);
	else if (table->kind == &wait_costs)
		add_costs(table, scaling, scaling->largest->waits);
	for (guint i = 0; table->kind == &runs_table && i < scaling->runs->len; i++)
		add_run(table, scaling, scaling->runs->pdata[i]);
}
