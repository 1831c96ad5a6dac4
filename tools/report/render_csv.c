#include "tools/report/render.h"

#include "tools/base/text.h"

#include <string.h>

static void write_text(FILE *out, const char *raw)
{
	g_autofree char *printable = text_printable(raw);
	g_auto(GStrv) pieces = g_strsplit(printable, "\"", -1);
	g_autofree char *escaped = g_strjoinv("\"\"", pieces);
	char first = printable[strspn(printable, " ")];

	/* The apostrophe keeps a spreadsheet from running the text as a formula. */
	fprintf(out, "\"%s%s\"", first && strchr("=+-@", first) ? "'" : "", escaped);
}

static void write_cell(FILE *out, const struct cell *cell, enum cell_type type)
{
	if (cell->is_empty)
		return;
	if (type == CELL_TEXT)
		write_text(out, cell->text);
	else if (type < CELL_NUMBER)
		fprintf(out, "%" G_GUINT64_FORMAT, cell->count);
	else
		fprintf(out, "%.15g", cell->number);
}

void render_csv(FILE *out, const struct table *table)
{
	const struct column *columns = table->kind->columns;

	for (gint64 row = -1; row < table->rows; row++) {
		const char *separator = "";

		for (guint column = 0; column < table->width; column++) {
			if (!columns[column].key)
				continue;
			fputs(separator, out);
			separator = ",";
			if (row < 0)
				fputs(columns[column].key, out);
			else
				write_cell(out, table_cell(table, row, column),
					   columns[column].type);
		}
		fputc('\n', out);
	}
}
