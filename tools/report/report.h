/* What `report`, `diff` and `scaling` share: choosing a format and tables, and writing them. */
#pragma once

#include "tools/report/table.h"

enum report_format {
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_JSON,
	FORMAT_HTML,
	FORMAT_FILTER, /* Not chosen by name. */
};

/* The options as given. */
struct report_options {
	char *format, *path;
	char **tables;         /* Each may be a list with commas. */
	int top;               /* REPORT_TOP_UNSET if not given. */
	const char *csv_table; /* CSV's default, unless that is "regions". */
	struct selection_options selection;
};

enum {
	REPORT_TOP_UNSET = G_MININT
};

/* clang-format off */
#define REPORT_OUTPUT_ENTRIES(options, csv_table) \
	{ "format", 0, FLAG_TEXT, &(options).format, \
	  "text, csv, json or html (default: by FILE's ending, else text)", "FORMAT" }, \
	{ "output", 'o', FLAG_TEXT, &(options).path, \
	  "Write to FILE; for several CSV tables, to this folder", "FILE" }, \
	{ "table", 0, FLAG_TEXTS, &(options).tables, \
	  "Only these tables, or all (default for CSV: " csv_table ")", "NAME,..." }, \
	{ "top", 0, FLAG_NUMBER, &(options).top, \
	  "The most rows in a table, or 0 for all (default for text: 10)", "N" }
#define REPORT_OPTION_ENTRIES(options) \
	REPORT_OUTPUT_ENTRIES(options, "regions"), SELECTION_OPTION_ENTRIES((options).selection)
/* clang-format on */

struct report_request {
	enum report_format format;
	char *path;       /* NULL for stdout. */
	GPtrArray *kinds; /* struct table_kind */
	int top;
	struct selection selection;
	const char *source_folder; /* Or NULL. */
};

/* Takes over the options, and chooses among `offered`, which ends with NULL. A failure is bad
 * usage. Clear the request either way. */
bool report_request_parse(struct report_request *request, struct report_options *options,
			  const struct table_kind *const *offered, GError **error);
void report_request_clear(struct report_request *request);

/* Opens and analyses a trace. NULL on failure. Free the result with report_close(). */
struct analysis *report_analyse(const char *path, struct selection *selection,
				enum analysis_level level, const struct ranks *ranks,
				GError **error);
void report_close(struct analysis *analysis);

/* Has `fill` fill each of the tables from `source`, and writes them. `analysis` gives the page its
 * timeline, and may be NULL except for a filter. */
bool report_write(const struct report_request *request,
		  void (*fill)(struct table *table, const void *source), const void *source,
		  const struct analysis *analysis, GError **error);
