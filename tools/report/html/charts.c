/* The metrics over time, and the message matrix. */
#include "tools/report/html/parts.h"

#include <math.h>

enum {
	MOST_CHARTS = 32,
	MOST_CHART_LINES = 256,
	MOST_MATRIX_SIDE = 128,
};

static void add_point(GByteArray *bytes, struct series_point point)
{
	double pair[] = { (double)point.time, point.value };

	_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "as the browser will read it");
	if (!isnan(point.value))
		g_byte_array_append(bytes, (const guint8 *)pair, sizeof pair);
}

static json_object *new_line(const struct analysis *analysis, const struct series *series)
{
	const struct run *run = analysis->parts.run;
	g_autofree char *label = series_owner_label(series, run);
	json_object *line = json_object_new_object();
	GByteArray *points = g_byte_array_new();

	add_point(points, series->before);
	for (guint i = 0; i < analysis->parts.series->slot_count; i++) {
		const struct series_slot *slot = &series->slots[i];

		if (slot->largest.value > slot->last.value)
			add_point(points, slot->largest);
		add_point(points, slot->last);
	}
	add_point(points, series->after);
	json_object_object_add(line, "label", data_text(label, DATA_LONGEST_LABEL));
	json_object_object_add(line, "points", data_packed(points));
	data_set_number(line, "end", run->threads[series->owner->index].end);
	return line;
}

/* NULL if the metric has no values. */
static json_object *new_chart(const struct analysis *analysis, const struct metric *metric)
{
	const GPtrArray *all = analysis->parts.series->all;
	json_object *lines = json_object_new_array();
	guint count = 0;

	for (guint i = 0; i < all->len; i++)
		if (((const struct series *)all->pdata[i])->metric == metric &&
		    count++ < MOST_CHART_LINES)
			json_object_array_add(lines, new_line(analysis, all->pdata[i]));
	if (!count) {
		json_object_put(lines);
		return NULL;
	}

	json_object *chart = json_object_new_object();
	json_object_object_add(chart, "name", data_text(metric->name, DATA_LONGEST_LABEL));
	json_object_object_add(chart, "unit", data_text(metric->unit, DATA_LONGEST_LABEL));
	data_set_flag(chart, "isRate", metric->mode == OTF2_METRIC_ACCUMULATED_START);
	data_set_number(chart, "owners", count);
	json_object_object_add(chart, "lines", lines);
	return chart;
}

json_object *page_charts(const struct analysis *analysis)
{
	const GPtrArray *metrics = analysis->parts.run->trace->metrics;
	json_object *charts = json_object_new_array();

	for (guint i = 0; i < metrics->len && json_object_array_length(charts) < MOST_CHARTS; i++) {
		json_object *chart = new_chart(analysis, metrics->pdata[i]);

		if (chart)
			json_object_array_add(charts, chart);
	}
	return charts;
}

/* With more ranks than cells, each cell sums a block of ranks. */
json_object *page_matrix(const struct analysis *analysis)
{
	guint ranks = analysis->parts.run->trace->ranks->len;
	GHashTable *links = analysis->parts.traffic->links;

	if (!ranks || !g_hash_table_size(links))
		return NULL;

	size_t block = (ranks - 1) / MOST_MATRIX_SIDE + 1, side = (ranks - 1) / block + 1;
	g_autofree struct size_bucket *cells = g_new0(struct size_bucket, side * side);
	const struct traffic_link *link;
	GHashTableIter each;

	g_hash_table_iter_init(&each, links);
	while (g_hash_table_iter_next(&each, (void **)&link, NULL)) {
		if ((guint)link->sender->rank >= ranks || (guint)link->receiver->rank >= ranks)
			continue;

		struct size_bucket *cell =
			&cells[link->sender->rank / block * side + link->receiver->rank / block];
		cell->count += link->messages;
		cell->bytes += link->bytes;
	}

	json_object *matrix = json_object_new_object();
	GByteArray *bytes = g_byte_array_new();
	for (size_t i = 0; i < side * side; i++) {
		data_pack(bytes, cells[i].count);
		data_pack(bytes, cells[i].bytes);
	}
	data_set_number(matrix, "ranks", ranks);
	data_set_number(matrix, "block", block);
	data_set_number(matrix, "side", side);
	json_object_object_add(matrix, "cells", data_packed(bytes));
	return matrix;
}
