/* The tables of `tracerun diff`. */
#pragma once

#include "tools/analyse/runs/digest.h"
#include "tools/report/table.h"

enum side {
	BEFORE,
	AFTER,
	SIDES
};

struct comparison {
	const struct analysis *analyses[SIDES];
	struct digest *digests[SIDES];
};

/* Ends with NULL. */
extern const struct table_kind *const comparisons[];

/* `table` is of one of those kinds. */
void comparison_fill(struct table *table, const struct comparison *comparison);

/* By how much the elapsed time has grown. */
double comparison_percent_slower(const struct analysis *before, const struct analysis *after);
