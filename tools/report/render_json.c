#include "tools/report/render.h"

json_object *render_json_cell(const struct cell *cell, enum cell_type type)
{
	if (cell->is_empty)
		return NULL;
	if (type == CELL_TEXT) {
		g_autofree char *valid = g_utf8_make_valid(cell->text, -1);

		return json_object_new_string(valid);
	}
	if (type < CELL_NUMBER)
		return json_object_new_int64((int64_t)MIN(cell->count, INT64_MAX));

	/* Fifteen digits show 0.1 as 0.1. */
	char digits[G_ASCII_DTOSTR_BUF_SIZE];
	return json_object_new_double_s(
		cell->number, g_ascii_formatd(digits, sizeof(digits), "%.15g", cell->number));
}

static void write_row(FILE *out, const struct table *table, guint row)
{
	json_object *object = json_object_new_object();

	for (guint i = 0; i < table->width; i++) {
		const struct column *column = &table->kind->columns[i];

		if (column->key)
			json_object_object_add(
				object, column->key,
				render_json_cell(table_cell(table, row, i), column->type));
	}
	fputs(json_object_to_json_string_ext(object, JSON_C_TO_STRING_SPACED |
							     JSON_C_TO_STRING_NOSLASHESCAPE),
	      out);
	json_object_put(object);
}

/* A row at a time, on a line of its own, so that a large table needs no second copy. */
void render_json(FILE *out, const GPtrArray *tables)
{
	fputc('{', out);
	for (guint i = 0; i < tables->len; i++) {
		const struct table *table = tables->pdata[i];

		fprintf(out, "%s\n  \"%s\": ", i ? "," : "", table->kind->name);
		if (table->kind->layout == LAYOUT_RECORD) {
			write_row(out, table, 0);
			continue;
		}
		fputc('[', out);
		for (guint row = 0; row < table->rows; row++) {
			fputs(row ? ",\n    " : "\n    ", out);
			write_row(out, table, row);
		}
		fputs(table->rows ? "\n  ]" : "]", out);
	}
	fputs("\n}\n", out);
}
