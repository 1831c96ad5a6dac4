/* Fills page/page.html with its style, its scripts and the report's data. */
#include "tools/report/render.h"

#include "tools/analyse/profile/series.h"
#include "tools/analyse/profile/timeline.h"
#include "tools/base/text.h"
#include "tools/report/catalogue.h"

#include <math.h>
#include <string.h>

#define EMBED(name, files)                                                          \
	__asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection"); \
	extern const char name[]
#define PAGE_FILE(name) ".incbin \"tools/report/page/" name "\"\n"

EMBED(page_markup, PAGE_FILE("page.html"));
EMBED(page_style, PAGE_FILE("page.css"));
EMBED(page_script,
      PAGE_FILE("common.js") PAGE_FILE("timeline.js") PAGE_FILE("metrics.js") PAGE_FILE("flame.js")
	      PAGE_FILE("matrix.js") PAGE_FILE("tables.js") PAGE_FILE("page.js"));

enum {
	MOST_DATA_BYTES = 19500000, /* Which leaves the page under 20 MB. */
	MOST_PLACE_BYTES = 2000000,
	LONGEST_PLACE_TEXT = 300,
	LONGEST_ROW_LABEL = 60,
	MOST_CHARTS = 32,
	MOST_CHART_LINES = 256,
};

/* JSON that cannot end or confuse the script element that holds it. Releases `value`. */
static char *serialise(json_object *value)
{
	GString *safe = g_string_new(NULL);

	for (const char *at = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
	     *at; at++) {
		if (*at == '<')
			g_string_append(safe, "\\u003c");
		else
			g_string_append_c(safe, *at);
	}
	json_object_put(value);
	return g_string_free(safe, FALSE);
}

static json_object *new_label(const char *raw, long longest)
{
	g_autofree char *text = text_printable(raw);

	if (g_utf8_strlen(text, -1) > longest)
		*g_utf8_offset_to_pointer(text, longest) = '\0';
	return json_object_new_string(text);
}

static json_object *new_optional(const char *text)
{
	return text ? json_object_new_string(text) : NULL;
}

/* Records as they lie in memory; timeline.js knows their layout. */
static json_object *new_packed(const void *bytes, size_t count)
{
	g_autofree char *text = g_base64_encode(bytes, count);

	return json_object_new_string(text);
}

static json_object *new_packed_array(GArray *array)
{
	_Static_assert(sizeof(struct timeline_slice) == 24 &&
			       sizeof(struct timeline_message) == 32 &&
			       G_BYTE_ORDER == G_LITTLE_ENDIAN,
		       "timeline.js reads this layout");
	return new_packed(array->data, (size_t)array->len * g_array_get_element_size(array));
}

/* ---- Tables */

/* null, [text], or [text, number] */
static json_object *new_cell(const struct cell *cell, enum cell_type type)
{
	if (cell->is_empty)
		return NULL;

	g_autofree char *text = cell_for_people(cell, type);
	json_object *pair = json_object_new_array();
	json_object_array_add(pair, json_object_new_string(text));
	if (type != CELL_TEXT)
		json_object_array_add(pair, render_json_cell(cell, type));
	return pair;
}

static json_object *new_columns(const struct table *table)
{
	json_object *columns = json_object_new_array();

	for (guint i = 0; i < table->width; i++) {
		const struct column *column = &table->kind->columns[i];
		json_object *object = json_object_new_object();

		json_object_object_add(object, "key", new_optional(column->key));
		json_object_object_add(
			object, "heading",
			new_optional(table_shows(table, i) ? column->heading : NULL));
		json_object_object_add(object, "isText",
				       json_object_new_boolean(column->type == CELL_TEXT));
		json_object_array_add(columns, object);
	}
	return columns;
}

static json_object *new_table(const struct table *table)
{
	static const char *const layouts[] = { [LAYOUT_ROWS] = "rows",
					       [LAYOUT_RECORD] = "record",
					       [LAYOUT_SENTENCES] = "sentences",
					       [LAYOUT_FINDINGS] = "findings",
					       [LAYOUT_TREE] = "tree" };
	const struct table_kind *kind = table->kind;
	json_object *object = json_object_new_object(), *rows = json_object_new_array();

	for (guint row = 0; row < table->rows; row++) {
		json_object *cells = json_object_new_array();

		for (guint i = 0; i < table->width; i++)
			json_object_array_add(
				cells, new_cell(table_cell(table, row, i), kind->columns[i].type));
		json_object_array_add(rows, cells);
	}
	json_object_object_add(object, "name", json_object_new_string(kind->name));
	json_object_object_add(object, "title", json_object_new_string(kind->title));
	json_object_object_add(object, "explanation", new_optional(kind->explanation));
	json_object_object_add(object, "order", new_optional(kind->order));
	json_object_object_add(object, "layout", json_object_new_string(layouts[kind->layout]));
	json_object_object_add(object, "omitted", json_object_new_int64(table->omitted));
	json_object_object_add(object, "columns", new_columns(table));
	json_object_object_add(object, "rows", rows);
	return object;
}

static char *serialise_tables(const GPtrArray *tables, size_t room)
{
	for (;;) {
		json_object *list = json_object_new_array();
		guint most_rows = 0;

		for (guint i = 0; i < tables->len; i++) {
			json_object_array_add(list, new_table(tables->pdata[i]));
			most_rows = MAX(most_rows, ((struct table *)tables->pdata[i])->rows);
		}

		char *text = serialise(list);
		if (strlen(text) <= room || most_rows <= 1)
			return text;
		g_free(text);
		for (guint i = 0; i < tables->len; i++)
			table_shorten(tables->pdata[i], most_rows / 2);
	}
}

/* ---- The timeline */

static json_object *new_row(const struct analysis *analysis, const struct timeline_row *row)
{
	const struct thread_summary *thread = &analysis->parts.run->threads[row->location];
	g_autofree char *label = run_thread_label(analysis->parts.run, row->location);
	g_autofree char *id = g_strdup_printf("%" G_GUINT64_FORMAT, thread->location->id);
	json_object *object = json_object_new_object();

	json_object_object_add(object, "label", new_label(label, LONGEST_ROW_LABEL));
	json_object_object_add(object, "id", json_object_new_string(id));
	json_object_object_add(object, "location", json_object_new_int64(row->location));
	json_object_object_add(object, "isHelper", json_object_new_boolean(thread->is_helper));
	json_object_object_add(object, "isWorker", json_object_new_boolean(thread->is_team_worker));
	json_object_object_add(object, "begin", json_object_new_int64(thread->begin));
	json_object_object_add(object, "end", json_object_new_int64(thread->end));
	json_object_object_add(object, "shortest", json_object_new_int64(row->calls.shortest));
	json_object_object_add(object, "calls", new_packed_array(row->calls.kept));
	json_object_object_add(object, "kernel", new_packed_array(row->kernel.kept));
	if (row->shares)
		json_object_object_add(object, "shares",
				       new_packed(row->shares->data, row->shares->len));
	return object;
}

static void add_kernel_name(void *name, void *number, void *names)
{
	json_object_array_put_idx(names, GPOINTER_TO_UINT(number),
				  new_label(name, LONGEST_ROW_LABEL));
}

static json_object *new_kernel_names(const struct timeline *timeline)
{
	json_object *names = json_object_new_array();

	g_hash_table_foreach(timeline->kernel_names, add_kernel_name, names);
	return names;
}

/* By place index, for the places that the timeline shows: [name, site, activity]. */
static json_object *new_places(const struct analysis *analysis)
{
	const GArray *rows = analysis->parts.timeline->rows;
	g_autofree bool *is_done = g_new0(bool, analysis->parts.run->tree->places->len);
	json_object *places = json_object_new_object();
	size_t bytes = 0;

	for (guint i = 0; i < rows->len; i++) {
		const GArray *calls = g_array_index(rows, struct timeline_row, i).calls.kept;

		for (guint n = 0; n < calls->len && bytes < MOST_PLACE_BYTES; n++) {
			const struct place *place =
				analysis->parts.run->tree->places->pdata
					[g_array_index(calls, struct timeline_slice, n).owner];

			if (is_done[place->index])
				continue;
			is_done[place->index] = true;

			g_autofree char *key = g_strdup_printf("%u", place->index);
			json_object *entry = json_object_new_array();
			json_object_array_add(entry,
					      new_label(place->region->name, LONGEST_PLACE_TEXT));
			json_object_array_add(entry, new_label(place->site, LONGEST_PLACE_TEXT));
			json_object_array_add(
				entry, json_object_new_string(activity_key(place->activity)));
			json_object_object_add(places, key, json_object_get(entry));

			g_autofree char *text = serialise(entry);
			bytes += strlen(key) + strlen(text);
		}
	}
	return places;
}

static json_object *new_line(const struct analysis *analysis, const struct series *series)
{
	g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(struct series_point));
	g_autofree char *label = series_owner_label(series, analysis->parts.run);
	json_object *line = json_object_new_object();

	for (guint i = 0; i < analysis->parts.series->slot_count; i++)
		if (!isnan(series->slots[i].value))
			g_array_append_val(points, series->slots[i]);
	g_array_append_val(points, series->last);
	json_object_object_add(line, "label", new_label(label, LONGEST_ROW_LABEL));
	json_object_object_add(line, "points", new_packed_array(points));
	return line;
}

/* NULL if the metric has no values. */
static json_object *new_chart(const struct analysis *analysis, const struct metric *metric)
{
	json_object *lines = json_object_new_array();
	const GPtrArray *all = analysis->parts.series->all;

	for (guint i = 0; i < all->len && json_object_array_length(lines) < MOST_CHART_LINES; i++)
		if (((const struct series *)all->pdata[i])->metric == metric)
			json_object_array_add(lines, new_line(analysis, all->pdata[i]));
	if (!json_object_array_length(lines)) {
		json_object_put(lines);
		return NULL;
	}

	json_object *chart = json_object_new_object();
	json_object_object_add(chart, "name", new_label(metric->name, LONGEST_ROW_LABEL));
	json_object_object_add(chart, "unit", new_label(metric->unit, LONGEST_ROW_LABEL));
	json_object_object_add(
		chart, "isRate",
		json_object_new_boolean(metric->mode == OTF2_METRIC_ACCUMULATED_START));
	json_object_object_add(chart, "lines", lines);
	return chart;
}

static json_object *new_charts(const struct analysis *analysis)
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

static char *serialise_timeline(const struct analysis *analysis)
{
	const struct timeline *timeline = analysis->parts.timeline;
	json_object *object = json_object_new_object(), *rows = json_object_new_array();

	for (guint i = 0; i < timeline->rows->len; i++)
		json_object_array_add(
			rows,
			new_row(analysis, &g_array_index(timeline->rows, struct timeline_row, i)));
	json_object_object_add(object, "begin", json_object_new_int64(analysis->parts.run->begin));
	json_object_object_add(object, "end", json_object_new_int64(analysis->parts.run->end));
	json_object_object_add(object, "slotsBegin", json_object_new_int64(timeline->slots_begin));
	json_object_object_add(object, "slotLength", json_object_new_int64(timeline->slot_length));
	json_object_object_add(object, "omittedRows",
			       json_object_new_int64(timeline->omitted_rows));
	json_object_object_add(object, "messageStep",
			       json_object_new_int64(timeline->message_step));
	json_object_object_add(object, "messages", new_packed_array(timeline->messages));
	json_object_object_add(object, "critical", new_packed_array(timeline->critical.kept));
	json_object_object_add(object, "charts", new_charts(analysis));
	json_object_object_add(object, "places", new_places(analysis));
	json_object_object_add(object, "kernelNames", new_kernel_names(timeline));
	json_object_object_add(object, "rows", rows);
	return serialise(object);
}

void render_html(FILE *out, const GPtrArray *tables, const struct analysis *analysis)
{
	g_autofree char *timeline = serialise_timeline(analysis);
	g_autofree char *rows =
		serialise_tables(tables, MOST_DATA_BYTES - MIN(strlen(timeline), MOST_DATA_BYTES));
	const char *const fillings[][2] = {
		{ "@STYLE@", page_style },  { "@VERSION@", TRACERUN_VERSION }, { "@TABLES@", rows },
		{ "@TIMELINE@", timeline }, { "@SCRIPT@", page_script },
	};
	const char *rest = page_markup;

	for (size_t i = 0; i < G_N_ELEMENTS(fillings); i++) {
		const char *mark = strstr(rest, fillings[i][0]);

		g_assert(mark);
		fwrite(rest, 1, mark - rest, out);
		fputs(fillings[i][1], out);
		rest = mark + strlen(fillings[i][0]);
	}
	fputs(rest, out);
}
