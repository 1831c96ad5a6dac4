/* Reads the JSON that `tracerun report` and `tracerun diff` print. Results are never freed. */
#pragma once

#include "tests/support/expect.h"

#include <json.h>
#include <math.h>

/* Runs `tracerun report --format json ARGUMENTS`. */
json_object *report_json(const char *arguments);

/* Runs a command that must print strictly valid JSON. */
json_object *report_json_from(const char *command);

size_t report_rows(json_object *report, const char *table);

/* These fail the test if there is no such row. A table that is one object has only row 0. */
json_object *report_row(json_object *report, const char *table, size_t index);
json_object *report_find(json_object *report, const char *table, const char *key, const char *text);

/* These fail the test if the row lacks the key. A null is "" and NaN. */
const char *report_text(json_object *row, const char *key);
double report_number(json_object *row, const char *key);

#define assert_near(row, key, want, tolerance)                                                    \
	cr_assert(fabs(report_number(row, key) - (want)) <= (tolerance), "%s should be %g in %s", \
		  key, (double)(want), json_object_to_json_string(row))
#define assert_value(row, key, want) assert_near(row, key, want, 1e-12)
#define assert_text(row, key, want)                                                             \
	cr_assert(!strcmp(report_text(row, key), want), "%s should be \"%s\" in %s", key, want, \
		  json_object_to_json_string(row))
