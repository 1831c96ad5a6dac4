/* A table of results, which every format can show. A table_kind says what its columns are and how
 * to fill it; listing a kind in catalogue.c puts it in text, CSV, JSON and HTML. */
#pragma once

#include "tools/analyse/analysis.h"

enum cell_type {
	CELL_TEXT,
	CELL_INTEGER, /* A rank or an id: no separators. */
	CELL_COUNT,
	CELL_BYTES,
	/* The rest hold a double. */
	CELL_NUMBER,
	CELL_SECONDS,
	CELL_SHARE, /* From 0 to 1; people see a percentage. */
	CELL_RATE,  /* Bytes per second. */
	CELL_SECONDS_CHANGE,
	CELL_SHARE_CHANGE,
};

struct column {
	const char *key;     /* In CSV and JSON. NULL if it is only for people. */
	const char *heading; /* In text and HTML. NULL if it is only for programs. */
	enum cell_type type;
	bool hides_zeros;    /* People do not see a column of numbers that are all 0. */
	bool words_previous; /* It is the number of the column before, with its unit, and sorts as
				that. */
};

enum layout {
	LAYOUT_ROWS,
	LAYOUT_RECORD, /* One row: an object in JSON, and pairs of heading and value for people. */
	LAYOUT_SENTENCES, /* One column of text. */
	LAYOUT_FINDINGS,
	LAYOUT_TREE, /* Rows in depth-first order, with a column "depth". */
};

struct table;

struct table_kind {
	const char *name;             /* For --table, and its key in JSON. */
	const char *title;            /* For people, */
	const char *explanation;      /* with a sentence on how to read it, or NULL. */
	const struct column *columns; /* Ends with a column that has neither key nor heading. */
	void (*fill)(struct table *table, const struct analysis *analysis);
	const char *order; /* The key of the column to sort by, largest first; or NULL. */
	enum layout layout;
	bool needs_only_profile;
	bool is_detail; /* Text shows it only when asked to. */
	bool is_short;  /* --top leaves it whole. */
};

struct cell {
	bool is_empty; /* null in JSON. */
	union {
		const char *text;
		uint64_t count;
		double number;
	};
};

struct table {
	const struct table_kind *kind;
	guint width, rows;
	guint limit;   /* The most rows to keep. A fill may use it to save work, */
	guint omitted; /* and then counts here the rows that it left out. */
	GArray *cells;
	GStringChunk *texts;
};

struct table *table_create(const struct table_kind *kind, guint limit);
void table_free(struct table *table);

/* These append the next cell, row after row. Its column must be of a matching type. */
void table_text(struct table *table, const char *text); /* Copies it. NULL is an empty cell. */
void table_take_text(struct table *table, char *text);  /* Frees it too. */
void table_count(struct table *table, uint64_t count);
void table_number(struct table *table, double number); /* Infinity and NaN are empty cells. */
void table_time(struct table *table, uint64_t nanoseconds);
void table_empty(struct table *table, unsigned cells);

/* Sorts by the kind's order, and applies the limit. */
void table_finish(struct table *table);

/* Keeps at most `rows` rows. */
void table_shorten(struct table *table, guint rows);

static inline const struct cell *table_cell(const struct table *table, guint row, guint column)
{
	return &g_array_index(table->cells, struct cell, (size_t)row * table->width + column);
}

/* The cell in the column with `key`, which must exist. */
const struct cell *table_find(const struct table *table, guint row, const char *key);

/* Whether people should see the column: it has a heading, and something in some row. */
bool table_shows(const struct table *table, guint column);

/* The cell as people read it, safe for a terminal and of bounded length. The caller frees it. */
char *cell_for_people(const struct cell *cell, enum cell_type type);
