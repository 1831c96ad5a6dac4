#include "tests/support/report.h"

json_object *report_json_from(const char *command)
{
	const char *text = must_run("%s", command).out;
	json_tokener *tokener = json_tokener_new();

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);

	json_object *report = json_tokener_parse_ex(tokener, text, (int)strlen(text));
	cr_assert(report, "not JSON: %s", text);
	json_tokener_free(tokener);
	return report;
}

json_object *report_json(const char *arguments)
{
	g_autofree char *command = g_strconcat("tracerun report --format json ", arguments, NULL);

	return report_json_from(command);
}

static json_object *member(json_object *object, const char *key)
{
	json_object *value = NULL;

	cr_assert(json_object_object_get_ex(object, key, &value), "no \"%s\" in %s", key,
		  json_object_to_json_string(object));
	return value;
}

size_t report_rows(json_object *report, const char *table)
{
	json_object *rows = member(report, table);

	return json_object_is_type(rows, json_type_array) ? json_object_array_length(rows) : 1;
}

json_object *report_row(json_object *report, const char *table, size_t index)
{
	json_object *rows = member(report, table);

	cr_assert(index < report_rows(report, table), "%s has no row %zu: %s", table, index,
		  json_object_to_json_string(rows));
	return json_object_is_type(rows, json_type_array) ? json_object_array_get_idx(rows, index)
							  : rows;
}

json_object *report_find(json_object *report, const char *table, const char *key, const char *text)
{
	for (size_t i = 0;; i++)
		if (g_str_equal(report_text(report_row(report, table, i), key), text))
			return report_row(report, table, i);
}

const char *report_text(json_object *row, const char *key)
{
	json_object *value = member(row, key);

	return value ? json_object_get_string(value) : "";
}

double report_number(json_object *row, const char *key)
{
	json_object *value = member(row, key);

	return value ? json_object_get_double(value) : NAN;
}
