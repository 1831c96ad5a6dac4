#include "tools/report/render.h"

#include <string.h>
#include <unistd.h>

enum {
	LINE_WIDTH = 100,
	WIDEST_PADDING = 56, /* A longer text pushes the rest of its row aside. */
	DEEPEST_INDENT = 40,
};

struct page {
	FILE *out;
	const char *bold, *faint, *alert, *plain;
};

static int width_of(const char *text)
{
	return (int)g_utf8_strlen(text, -1);
}

static char *show(const struct table *table, guint row, guint column)
{
	return cell_for_people(table_cell(table, row, column), table->kind->columns[column].type);
}

/* `pieces` are joined by `gap`, and never broken. */
static void write_wrapped(const struct page *page, const char *lead, char **pieces, const char *gap)
{
	int column = width_of(lead);

	fputs(lead, page->out);
	for (char **piece = pieces; *piece; piece++) {
		if (piece != pieces && column + width_of(gap) + width_of(*piece) > LINE_WIDTH) {
			column = width_of(lead);
			fprintf(page->out, "\n%*s", column, "");
		} else if (piece != pieces) {
			column += fprintf(page->out, "%s", gap);
		}
		fputs(*piece, page->out);
		column += width_of(*piece);
	}
	fputc('\n', page->out);
}

/* One line for each sentence, so that names and places stay whole for grep and for editors. Unless
 * `lead` is NULL, the first is a headline and follows that. */
static void write_sentences(const struct page *page, const char *lead, const char *style,
			    const struct cell *cell)
{
	g_autofree char *text = cell_for_people(cell, CELL_TEXT);
	g_auto(GStrv) sentences = g_strsplit(text, ". ", -1);

	for (char **sentence = sentences; *sentence; sentence++, lead = NULL)
		fprintf(page->out, "%s%s%s%s%s\n", lead ?: "     ", lead ? page->alert : style,
			*sentence, sentence[1] ? "." : "", page->plain);
}

static void write_title(const struct page *page, const char *number, const struct table *table,
			guint row)
{
	g_autofree char *time = cell_for_people(table_find(table, row, "seconds"), CELL_SECONDS);
	g_autofree char *share = cell_for_people(table_find(table, row, "share"), CELL_SHARE);

	fprintf(page->out, "%s%s%s", number, page->alert, table_find(table, row, "title")->text);
	if (table_find(table, row, "seconds")->number > 0)
		fprintf(page->out, ": %s, %s of the run", time, share);
	fprintf(page->out, "%s\n", page->plain);
}

/* One that has a saving leads with its cause. */
static void write_findings(const struct page *page, const struct table *table)
{
	if (!table->rows)
		fputs("  No loss is large enough to name.\n", page->out);
	for (guint row = 0; row < table->rows; row++) {
		g_autofree char *number = g_strdup_printf("%s%3u. ", row ? "\n" : "", row + 1);
		bool has_title = table_find(table, row, "saving_seconds")->is_empty;

		if (has_title)
			write_title(page, number, table, row);
		write_sentences(page, has_title ? NULL : number, "",
				table_find(table, row, "text"));
		if (!table_find(table, row, "chain")->is_empty)
			write_sentences(page, NULL, "", table_find(table, row, "chain"));
		write_sentences(page, NULL, page->faint, table_find(table, row, "advice"));
	}
}

/* A count of none, or a part of a whole that would show as 0.0%. */
static bool is_nothing(const struct cell *cell, const struct column *column)
{
	if (column->type == CELL_COUNT)
		return cell->count == 0;
	return column->key && g_str_has_suffix(column->key, "_share") && cell->number < 0.0005;
}

/* Texts get a line each, and then each run of shares or of other numbers gets one. */
static void write_record(const struct page *page, const struct table *table)
{
	const struct column *columns = table->kind->columns;
	g_autoptr(GPtrArray) line = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < table->width; i++) {
		g_autofree char *value = show(table, 0, i);
		g_autofree char *pair = g_strdup_printf("%s: %s", columns[i].heading, value);

		if (table_shows(table, i) && !is_nothing(table_cell(table, 0, i), &columns[i]))
			g_ptr_array_add(line, g_steal_pointer(&pair));
		if (i + 1 < table->width && columns[i].type != CELL_TEXT &&
		    (columns[i].type == CELL_SHARE) == (columns[i + 1].type == CELL_SHARE))
			continue;

		g_ptr_array_add(line, NULL);
		if (line->len > 1)
			write_wrapped(page, "  ", (char **)line->pdata, "   ");
		g_ptr_array_set_size(line, 0);
	}
}

/* The shown columns: numbers first, since names may be of any length. */
static GArray *arrange_columns(const struct table *table)
{
	GArray *order = g_array_new(FALSE, FALSE, sizeof(guint));

	for (int texts = 0; texts <= 1; texts++)
		for (guint i = 0; i < table->width; i++)
			if ((table->kind->columns[i].type == CELL_TEXT) == texts &&
			    table_shows(table, i))
				g_array_append_val(order, i);
	return order;
}

static char *show_in_grid(const struct table *table, guint row, guint column)
{
	g_autofree char *text = show(table, row, column);
	bool is_branch = table->kind->layout == LAYOUT_TREE &&
			 g_strcmp0(table->kind->columns[column].key, "name") == 0;
	uint64_t depth = is_branch ? table_find(table, row, "depth")->count : 0;

	return g_strdup_printf("%*s%s", 2 * (int)MIN(depth, DEEPEST_INDENT), "", text);
}

static void write_grid_line(const struct page *page, const struct table *table, const GArray *order,
			    const int *widths, char **texts, const char *style)
{
	g_autoptr(GString) line = g_string_new(NULL);

	for (guint i = 0; i < order->len; i++) {
		int padding = MAX(0, widths[i] - width_of(texts[i]));

		if (table->kind->columns[g_array_index(order, guint, i)].type == CELL_TEXT)
			g_string_append_printf(line, "  %s%*s", texts[i], padding, "");
		else
			g_string_append_printf(line, "  %*s%s", padding, "", texts[i]);
	}
	fprintf(page->out, "%s%s%s\n", style, g_strchomp(line->str), *style ? page->plain : "");
}

static void write_grid(const struct page *page, const struct table *table)
{
	g_autoptr(GArray) order = arrange_columns(table);
	g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
	g_autofree int *widths = g_new0(int, order->len);

	for (gint64 row = -1; row < table->rows; row++) {
		for (guint i = 0; i < order->len; i++) {
			guint column = g_array_index(order, guint, i);
			char *text = row < 0 ? g_strdup(table->kind->columns[column].heading)
					     : show_in_grid(table, row, column);

			widths[i] = MAX(widths[i], MIN(width_of(text), WIDEST_PADDING));
			g_ptr_array_add(texts, text);
		}
	}
	for (guint at = 0; at < texts->len; at += order->len)
		write_grid_line(page, table, order, widths, (char **)texts->pdata + at,
				at ? "" : page->faint);
}

static void write_table(const struct page *page, const struct table *table)
{
	const struct table_kind *kind = table->kind;

	fprintf(page->out, "%s%s%s\n", page->bold, kind->title, page->plain);
	if (kind->explanation && table->rows)
		fprintf(page->out, "  %s%s%s\n", page->faint, kind->explanation, page->plain);

	if (kind->layout == LAYOUT_FINDINGS) {
		write_findings(page, table);
	} else if (kind->layout == LAYOUT_RECORD) {
		write_record(page, table);
	} else if (kind->layout == LAYOUT_SENTENCES) {
		for (guint row = 0; row < table->rows; row++) {
			g_autofree char *sentence = show(table, row, 0);

			fprintf(page->out, "  - %s\n", sentence);
		}
	} else if (table->rows) {
		write_grid(page, table);
	} else {
		fputs("  None.\n", page->out);
	}
	if (table->omitted)
		fprintf(page->out, "  %s... and %u more; see --top%s\n", page->faint,
			table->omitted, page->plain);
}

static bool wants_colour(FILE *out)
{
	const char *refusal = g_getenv("NO_COLOR");

	/* Open MPI gives its ranks a terminal, wherever the output goes from there. */
	return isatty(fileno(out)) && !g_getenv("OMPI_COMM_WORLD_RANK") && !(refusal && *refusal) &&
	       g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void render_text(FILE *out, const GPtrArray *tables)
{
	struct page page = { out, "", "", "", "" };
	const char *gap = "";

	if (wants_colour(out))
		page = (struct page){ out, "\033[1m", "\033[2m", "\033[1;31m", "\033[0m" };
	for (guint i = 0; i < tables->len; i++) {
		const struct table *table = tables->pdata[i];

		if (!table->rows && table->kind->layout != LAYOUT_FINDINGS && tables->len > 1)
			continue;
		fputs(gap, out);
		write_table(&page, table);
		gap = "\n";
	}
}
