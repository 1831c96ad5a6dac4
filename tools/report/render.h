/* Writes lists of struct table in each format. The caller checks the stream for errors. */
#pragma once

#include "tools/report/table.h"

#include <json.h>
#include <stdio.h>

/* Colour only if `out` is a terminal. Leaves out tables that have no rows. */
void render_text(FILE *out, const GPtrArray *tables);

void render_csv(FILE *out, const struct table *table);

void render_json(FILE *out, const GPtrArray *tables);

/* The cell's raw value, or NULL for null. Texts become valid UTF-8. */
json_object *render_json_cell(const struct cell *cell, enum cell_type type);

/* One page that needs nothing else. Shortens the tables and the timeline if it would be too large.
 * Without `analysis` it has no timeline, and without `source_folder` no source. */
void render_html(FILE *out, const GPtrArray *tables, const struct analysis *analysis,
		 const char *source_folder);

/* A Score-P filter file that leaves out the short and frequent functions of `analysis`. */
void render_filter(FILE *out, const struct analysis *analysis);
