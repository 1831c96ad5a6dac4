/* The tables of `tracerun diff`: what changed from one run to another. */
#pragma once

#include "tools/report/table.h"

/* Ends with NULL. These kinds have no `fill`. */
extern const struct table_kind *const comparisons[];

/* Fills a table whose kind is one of those. */
void comparison_fill(struct table *table, const struct analysis *before,
		     const struct analysis *after);

/* The change in elapsed time: 10 if `after` took a tenth longer. */
double comparison_percent_slower(const struct analysis *before, const struct analysis *after);
