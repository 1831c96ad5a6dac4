/* Tables of counters and other metrics. */
#include "tools/report/catalogue.h"

#include "tools/analyse/profile/counts.h"
#include "tools/analyse/profile/series.h"
#include "tools/base/text.h"

#include <math.h>

static char *value_for_people(double value, const char *unit)
{
	bool is_whole = value >= 0 && value < 0x1p63 && value == floor(value);

	if (g_str_equal(unit, "s") && value >= 0)
		return text_seconds(value);
	if (!g_ascii_strcasecmp(unit, "bytes") && is_whole)
		return text_bytes((uint64_t)value);
	if (!*unit || g_str_equal(unit, "#"))
		return is_whole ? text_count((uint64_t)value) : g_strdup_printf("%.4g", value);
	return g_strdup_printf("%.4g %s", value, unit);
}

/* Two cells: for programs, and with its unit for people. */
static void add_value(struct table *table, double value, const struct metric *metric)
{
	table_number(table, value);
	table_take_text(table, value_for_people(value, metric->unit));
}

static void add_counter(struct table *table, const struct analysis *analysis, guint counter)
{
	const struct metric *metric = analysis->parts.counts->counters->pdata[counter];
	const GPtrArray *regions = analysis->parts.run->trace->regions;
	g_autofree struct region_count *counts = counts_by_region(analysis->parts.counts, counter);
	double whole = counts[regions->len].inclusive;

	for (guint i = 0; i <= regions->len; i++) {
		const struct region *region = i < regions->len ? regions->pdata[i] : NULL;
		double inclusive = region ? counts[i].inclusive : counts[i].exclusive;

		if (inclusive <= 0)
			continue;
		table_text(table, metric->name);
		table_text(table, metric->unit);
		table_number(table, counts[i].exclusive / whole);
		add_value(table, counts[i].exclusive, metric);
		add_value(table, inclusive, metric);
		table_text(table, region ? region->name : "(outside traced calls)");
	}
}

static void fill_counters(struct table *table, const struct analysis *analysis)
{
	for (guint i = 0; analysis->parts.counts && i < analysis->parts.counts->counters->len; i++)
		add_counter(table, analysis, i);
}

const struct table_kind counters_table = {
	.name = "counters",
	.title = "Counters by region",
	.explanation =
		"Summed over threads. The share is the exclusive part of the counter's total.",
	.columns =
		(const struct column[]){
			{ "counter", "counter", CELL_TEXT },
			{ "unit", NULL, CELL_TEXT },
			{ "share", "share", CELL_SHARE },
			{ "exclusive", NULL, CELL_NUMBER },
			{ NULL, "exclusive", CELL_TEXT, .words_previous = true },
			{ "inclusive", NULL, CELL_NUMBER },
			{ NULL, "inclusive", CELL_TEXT, .words_previous = true },
			{ "region", "region", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_counters,
	.order = "share",
};

/* Four cells: the metric, its unit, the rank and the thread. */
static void add_identity(struct table *table, const struct analysis *analysis,
			 const struct series *series)
{
	table_text(table, series->metric->name);
	table_text(table, series->metric->unit);
	catalogue_rank(table, analysis, series->owner->process);
	if (series->metric->is_of_process)
		table_empty(table, 1);
	else
		table_count(table, series->owner->thread);
}

static void fill_metrics(struct table *table, const struct analysis *analysis)
{
	for (guint i = 0; i < analysis->parts.series->all->len; i++) {
		const struct series *series = analysis->parts.series->all->pdata[i];

		if (!series_has_values(series))
			continue;
		add_identity(table, analysis, series);
		table_take_text(table, series_owner_label(series, analysis->parts.run));
		table_number(table, series->least);
		add_value(table, series->most, series->metric);
		add_value(table, series->last.value, series->metric);
	}
}

const struct table_kind metrics_table = {
	.name = "metrics",
	.title = "Metrics",
	.explanation = "The last value of a counter or of CPU time is its total.",
	.columns =
		(const struct column[]){
			{ "metric", "metric", CELL_TEXT },
			{ "unit", NULL, CELL_TEXT },
			{ "rank", NULL, CELL_INTEGER },
			{ "thread", NULL, CELL_INTEGER },
			{ NULL, "of", CELL_TEXT },
			{ "min", NULL, CELL_NUMBER },
			{ "max", NULL, CELL_NUMBER },
			{ NULL, "max", CELL_TEXT, .words_previous = true },
			{ "last", NULL, CELL_NUMBER },
			{ NULL, "last", CELL_TEXT, .words_previous = true },
			{ 0 },
		},
	.fill = fill_metrics,
};

static void fill_metric_values(struct table *table, const struct analysis *analysis)
{
	for (guint i = 0; i < analysis->parts.series->all->len; i++) {
		const struct series *series = analysis->parts.series->all->pdata[i];

		for (guint slot = 0; slot < analysis->parts.series->slot_count; slot++) {
			if (isnan(series->slots[slot].largest.value))
				continue;
			add_identity(table, analysis, series);
			table_time(table, series->slots[slot].largest.time);
			table_number(table, series->slots[slot].largest.value);
		}
	}
}

const struct table_kind metric_values_table = {
	.name = "metric_values",
	.title = "Metrics over time",
	.explanation = "The largest value in each of up to 1,000 slots of time.",
	.columns =
		(const struct column[]){
			{ "metric", "metric", CELL_TEXT },
			{ "unit", "unit", CELL_TEXT },
			{ "rank", "rank", CELL_INTEGER },
			{ "thread", "thread", CELL_INTEGER },
			{ "seconds", "time", CELL_SECONDS },
			{ "value", "value", CELL_NUMBER },
			{ 0 },
		},
	.fill = fill_metric_values,
	.is_detail = true,
};
