#include "tools/report/html/parts.h"

#include "tools/report/render.h"

#include <string.h>

static json_object *new_optional(const char *text)
{
	return text ? json_object_new_string(text) : NULL;
}

/* null, [text], or [text, number] */
static json_object *new_cell(const struct table *table, guint row, guint index)
{
	const struct column *column = &table->kind->columns[index];
	const struct cell *cell = table_cell(table, row, index);

	if (cell->is_empty)
		return NULL;

	g_autofree char *text = cell_for_people(cell, column->type);
	json_object *pair = json_object_new_array();
	json_object_array_add(pair, json_object_new_string(text));
	if (column->words_previous)
		json_object_array_add(pair, render_json_cell(cell - 1, column[-1].type));
	else if (column->type != CELL_TEXT)
		json_object_array_add(pair, render_json_cell(cell, column->type));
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
				       json_object_new_boolean(column->type == CELL_TEXT &&
							       !column->words_previous));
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
			json_object_array_add(cells, new_cell(table, row, i));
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

char *page_tables(const GPtrArray *tables, size_t room)
{
	for (;;) {
		json_object *list = json_object_new_array();
		guint most_rows = 0;

		for (guint i = 0; i < tables->len; i++) {
			json_object_array_add(list, new_table(tables->pdata[i]));
			most_rows = MAX(most_rows, ((struct table *)tables->pdata[i])->rows);
		}

		char *text = data_serialise(list);
		if (strlen(text) <= room || most_rows <= 1)
			return text;
		g_free(text);
		for (guint i = 0; i < tables->len; i++)
			table_shorten(tables->pdata[i], most_rows / 2);
	}
}
