/* The tables of `tracerun scaling`. */
#pragma once

#include "tools/analyse/runs/scaling.h"
#include "tools/report/table.h"

/* Ends with NULL. */
extern const struct table_kind *const scaling_tables[];

/* `table` is of one of those kinds. */
void scaling_tables_fill(struct table *table, const struct scaling *scaling);
