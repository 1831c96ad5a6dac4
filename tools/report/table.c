#include "tools/report/table.h"

#include "tools/base/text.h"

#include <math.h>

enum {
	LONGEST_SHOWN_TEXT = 1500 /* Characters. */
};

struct table *table_create(const struct table_kind *kind, guint limit)
{
	struct table *table = g_new0(struct table, 1);

	table->kind = kind;
	while (kind->columns[table->width].key || kind->columns[table->width].heading)
		table->width++;
	table->limit = kind->is_short || kind->layout == LAYOUT_RECORD ? G_MAXUINT : limit;
	table->cells = g_array_new(FALSE, FALSE, sizeof(struct cell));
	table->texts = g_string_chunk_new(1 << 12);
	return table;
}

void table_free(struct table *table)
{
	g_array_unref(table->cells);
	g_string_chunk_free(table->texts);
	g_free(table);
}

static void append(struct table *table, struct cell cell, enum cell_type least, enum cell_type most)
{
	enum cell_type type = table->kind->columns[table->cells->len % table->width].type;

	g_assert(type >= least && type <= most);
	g_array_append_val(table->cells, cell);
	table->rows = table->cells->len / table->width;
}

void table_text(struct table *table, const char *text)
{
	struct cell cell = { !text,
			     .text = g_string_chunk_insert_const(table->texts, text ? text : "") };

	append(table, cell, CELL_TEXT, CELL_TEXT);
}

void table_take_text(struct table *table, char *text)
{
	table_text(table, text);
	g_free(text);
}

void table_count(struct table *table, uint64_t count)
{
	append(table, (struct cell){ .count = count }, CELL_INTEGER, CELL_BYTES);
}

void table_number(struct table *table, double number)
{
	struct cell cell = { !isfinite(number), .number = isfinite(number) ? number : 0 };

	append(table, cell, CELL_NUMBER, CELL_SHARE_CHANGE);
}

void table_time(struct table *table, uint64_t nanoseconds)
{
	table_number(table, seconds_of(nanoseconds));
}

void table_empty(struct table *table, unsigned cells)
{
	while (cells--)
		append(table, (struct cell){ .is_empty = true }, CELL_TEXT, CELL_SHARE_CHANGE);
}

static guint column_with(const struct table *table, const char *key)
{
	guint column = 0;

	while (column < table->width && g_strcmp0(table->kind->columns[column].key, key) != 0)
		column++;
	g_assert(column < table->width);
	return column;
}

const struct cell *table_find(const struct table *table, guint row, const char *key)
{
	return table_cell(table, row, column_with(table, key));
}

struct order {
	guint column;
	enum cell_type type;
};

static int largest_first(const void *left, const void *right, void *data)
{
	const struct order *order = data;
	const struct cell *a = (const struct cell *)left + order->column;
	const struct cell *b = (const struct cell *)right + order->column;

	if (order->type < CELL_NUMBER)
		return (a->count < b->count) - (a->count > b->count);
	return (fabs(a->number) < fabs(b->number)) - (fabs(a->number) > fabs(b->number));
}

void table_finish(struct table *table)
{
	g_assert(table->cells->len % table->width == 0);
	if (table->kind->order) {
		guint column = column_with(table, table->kind->order);
		struct order order = { column, table->kind->columns[column].type };

		g_qsort_with_data(table->cells->data, table->rows,
				  table->width * sizeof(struct cell), largest_first, &order);
	}
	table_shorten(table, table->limit);
}

void table_shorten(struct table *table, guint rows)
{
	if (rows >= table->rows)
		return;
	table->omitted += table->rows - rows;
	table->rows = rows;
	g_array_set_size(table->cells, rows * table->width);
}

bool table_shows(const struct table *table, guint column)
{
	const struct column *kind = &table->kind->columns[column];

	for (guint row = 0; kind->heading && row < table->rows; row++) {
		const struct cell *cell = table_cell(table, row, column);

		if (!cell->is_empty && !(kind->hides_zeros && cell->number == 0))
			return true;
	}
	return false;
}

static char *show_text(const char *raw)
{
	g_autofree char *text = text_printable(raw);

	if (g_utf8_strlen(text, -1) <= LONGEST_SHOWN_TEXT)
		return g_steal_pointer(&text);
	*g_utf8_offset_to_pointer(text, LONGEST_SHOWN_TEXT) = '\0';
	return g_strconcat(text, "...", NULL);
}

static char *surround(const char *prefix, char *text, const char *suffix)
{
	g_autofree char *middle = text;

	return g_strconcat(prefix, middle, suffix, NULL);
}

char *cell_for_people(const struct cell *cell, enum cell_type type)
{
	if (cell->is_empty)
		return g_strdup("");

	switch (type) {
	case CELL_TEXT:
		return show_text(cell->text);
	case CELL_INTEGER:
		return g_strdup_printf("%" G_GUINT64_FORMAT, cell->count);
	case CELL_COUNT:
		return text_count(cell->count);
	case CELL_BYTES:
		return text_bytes(cell->count);
	case CELL_SECONDS:
		return text_seconds(cell->number);
	case CELL_SHARE:
		return g_strdup_printf("%.1f%%", 100 * cell->number);
	case CELL_RATE:
		return surround("", text_bytes(MIN(cell->number, 0x1p63)), "/s");
	case CELL_SECONDS_CHANGE:
		return surround(cell->number > 0 ? "+" : "", text_seconds(cell->number), "");
	case CELL_SHARE_CHANGE:
		return g_strdup_printf("%+.1f%%", 100 * cell->number);
	default:
		return g_strdup_printf("%.4g", cell->number);
	}
}
