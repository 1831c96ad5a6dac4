#include "tools/filter/filter.h"

#include <fnmatch.h>
#include <string.h>

struct rule {
	enum rule_subject subject;
	bool excludes;
	char *pattern;
};

struct filter {
	GArray *rules;
	bool looks_at_files, leaves_out;
};

static void clear_rule(void *rule)
{
	g_free(((struct rule *)rule)->pattern);
}

struct filter *filter_new(void)
{
	struct filter *filter = g_new0(struct filter, 1);

	filter->rules = g_array_new(FALSE, FALSE, sizeof(struct rule));
	g_array_set_clear_func(filter->rules, clear_rule);
	return filter;
}

void filter_free(struct filter *filter)
{
	if (filter)
		g_array_unref(filter->rules);
	g_free(filter);
}

void filter_add(struct filter *filter, enum rule_subject subject, bool excludes,
		const char *pattern)
{
	struct rule rule = { subject, excludes, g_strdup(pattern) };

	g_array_append_val(filter->rules, rule);
	filter->looks_at_files |= subject == RULE_FILE;
	filter->leaves_out |= subject != RULE_PATCHED;
}

bool filter_is_empty(const struct filter *filter)
{
	return !filter->leaves_out;
}

GPtrArray *filter_patched(const struct filter *filter)
{
	GPtrArray *patterns = g_ptr_array_new();

	for (guint i = 0; i < filter->rules->len; i++)
		if (g_array_index(filter->rules, struct rule, i).subject == RULE_PATCHED)
			g_ptr_array_add(patterns,
					g_array_index(filter->rules, struct rule, i).pattern);
	return patterns;
}

bool filter_looks_at_files(const struct filter *filter)
{
	return filter->looks_at_files;
}

/* "solve" and "Grid::*::swap" should match although C++ names end in their parameters. */
char *filter_bare_name(const char *name)
{
	const char *at = strrchr(name, ')');

	for (int depth = 0; at && at > name; at--) {
		depth += (*at == ')') - (*at == '(');
		if (!depth)
			return g_strndup(name, at - name);
	}
	return NULL;
}

/* The verdict of the last rule that matches one of the subjects given for its kind. */
static bool last_match_excludes(const struct filter *filter, const char *subjects[][2])
{
	for (guint i = filter->rules->len; i--;) {
		const struct rule *rule = &g_array_index(filter->rules, struct rule, i);

		for (int form = 0; form < 2; form++) {
			const char *subject = subjects[rule->subject][form];

			if (subject && !fnmatch(rule->pattern, subject, 0))
				return rule->excludes;
		}
	}
	return false;
}

bool filter_excludes(const struct filter *filter, const char *name, const char *linker_name,
		     const char *file)
{
	if (filter_is_empty(filter))
		return false;

	g_autofree char *bare_name = filter_bare_name(name);
	g_autofree char *base_name = file ? g_path_get_basename(file) : NULL;
	const char *names[RULE_PATCHED + 1][2] = {
		[RULE_NAME] = { name, bare_name }, [RULE_LINKER_NAME] = { linker_name ?: name }
	};
	const char *files[RULE_PATCHED + 1][2] = { [RULE_FILE] = { file, base_name } };

	return last_match_excludes(filter, files) || last_match_excludes(filter, names);
}

char *filter_save(const struct filter *filter)
{
	GString *saved = g_string_new(NULL);

	for (guint i = 0; i < filter->rules->len; i++) {
		const struct rule *rule = &g_array_index(filter->rules, struct rule, i);
		g_autofree char *pattern = g_strescape(rule->pattern, NULL);

		g_string_append_printf(saved, "%c%d%s\n", rule->excludes ? '-' : '+', rule->subject,
				       pattern);
	}
	return g_string_free(saved, FALSE);
}

void filter_restore(struct filter *filter, const char *saved)
{
	g_auto(GStrv) lines = g_strsplit(saved, "\n", -1);

	for (char **line = lines; *line; line++) {
		if (strlen(*line) < 2 || (*line)[1] < '0' || (*line)[1] > '0' + RULE_PATCHED)
			continue;

		g_autofree char *pattern = g_strcompress(*line + 2);
		filter_add(filter, (*line)[1] - '0', **line == '-', pattern);
	}
}
