/* The parts of the page's data, as page/types.d.ts describes them. The caller frees each. */
#pragma once

#include "tools/report/html/data.h"
#include "tools/report/table.h"

/* Shortens the tables until they fit into `room` bytes. */
char *page_tables(const GPtrArray *tables, size_t room);

/* Thins the analysis's timeline until it fits. */
char *page_timeline(const struct analysis *analysis, size_t room);

json_object *page_charts(const struct analysis *analysis);

/* NULL without messages. */
json_object *page_matrix(const struct analysis *analysis);

/* For each row of `findings`, the lines around its sites, from the files under `folder` alone. */
char *page_sources(const struct table *findings, const struct trace *trace, const char *folder);
