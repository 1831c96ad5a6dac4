/* Suggests a filter: functions that are called often, return at once, and lead to no traced call.
 */
#include "tools/report/render.h"

#include "tools/analyse/profile/profile.h"
#include "tools/base/text.h"

#include <string.h>

enum {
	LEAST_CALLS = 1000,
	LONGEST_MEAN_NANOSECONDS = 1000,
	EVENTS_PER_CALL = 2
};

static uint64_t recorded_calls(const struct region_profile *profile)
{
	return profile->calls - profile->counted_calls;
}

/* By region index: whether a call of MPI, of a thread function or of I/O was made beneath it. */
static bool *find_callers_of_wrappers(const struct analysis *analysis)
{
	const struct calltree *tree = analysis->parts.run->tree;
	g_autofree bool *leads_there = g_new0(bool, tree->nodes->len);
	bool *is_caller = g_new0(bool, analysis->parts.run->trace->regions->len);

	for (guint id = tree->nodes->len - 1; id > 0; id--) {
		const struct call_node *node = calltree_node(tree, id);

		if (!leads_there[id] && node->region->activity == ACTIVITY_COMPUTE)
			continue;
		leads_there[node->parent->id] = true;
		is_caller[node->region->index] = true;
	}
	return is_caller;
}

static int most_calls_first(const void *left, const void *right, void *profiles)
{
	const struct region_profile *all = profiles;
	uint64_t a = all[(*(struct region *const *)left)->index].calls;
	uint64_t b = all[(*(struct region *const *)right)->index].calls;

	return (a < b) - (a > b);
}

static void divide_functions(const struct analysis *analysis, GPtrArray *excluded, GPtrArray *kept)
{
	g_autofree bool *is_caller = find_callers_of_wrappers(analysis);

	for (guint i = 0; i < analysis->parts.run->trace->regions->len; i++) {
		struct region *region = analysis->parts.run->trace->regions->pdata[i];
		const struct region_profile *profile = &analysis->parts.profile->regions[i];

		if (region->paradigm != OTF2_PARADIGM_COMPILER || !*region->name)
			continue;
		if (!is_caller[i] && profile->calls >= LEAST_CALLS &&
		    profile->inclusive / MAX(recorded_calls(profile), 1) < LONGEST_MEAN_NANOSECONDS)
			g_ptr_array_add(excluded, region);
		else
			g_ptr_array_add(kept, region);
	}
	g_ptr_array_sort_with_data(excluded, most_calls_first, analysis->parts.profile->regions);
}

/* ---- GCC's flag */

static bool is_part_of_any(const char *name, const GPtrArray *regions)
{
	for (guint i = 0; i < regions->len; i++)
		if (strstr(((const struct region *)regions->pdata[i])->name, name))
			return true;
	return false;
}

/* GCC drops every function whose name contains one in the list, so some cannot be listed. Nor are
 * operators and templates, which would need quoting. */
static char *list_for_gcc(const GPtrArray *excluded, const GPtrArray *kept)
{
	g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	GString *list = g_string_new(NULL);

	for (guint i = 0; i < excluded->len; i++) {
		const char *full = ((const struct region *)excluded->pdata[i])->name;
		size_t length = strspn(full, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_:");
		g_autofree char *name = g_strndup(full, length);

		if (!length || (full[length] && full[length] != '(') ||
		    is_part_of_any(name, kept) || !g_hash_table_add(listed, g_strdup(name)))
			continue;
		g_string_append_printf(list, "%s%s", list->len ? "," : "", name);
	}
	return g_string_free(list, FALSE);
}

static void write_compiler_flags(FILE *out, const GPtrArray *excluded, const GPtrArray *kept)
{
	g_autofree char *functions = list_for_gcc(excluded, kept);
	bool has_system_headers = false;

	for (guint i = 0; i < excluded->len; i++)
		has_system_headers |= g_str_has_prefix(
			((const struct region *)excluded->pdata[i])->file, "/usr/include/");

	fputs("#\n# To save their cost altogether, compile with:\n", out);
	if (*functions)
		fprintf(out, "#   GCC:   -finstrument-functions-exclude-function-list=%s\n",
			functions);
	if (has_system_headers)
		fputs("#   GCC:   -finstrument-functions-exclude-file-list=/usr/include/\n", out);
	fputs("#   Clang: -finstrument-functions-after-inlining, in place of "
	      "-finstrument-functions\n",
	      out);
}

/* ---- The rules */

static void write_pattern(FILE *out, const char *name)
{
	/* Keywords are reserved everywhere, and all are in capitals. */
	bool may_be_keyword = !name[strspn(name, G_CSET_A_2_Z "_")];
	bool is_valid = g_utf8_validate(name, -1, NULL);

	for (const char *at = name; *at; at++) {
		if (at == name && may_be_keyword)
			fprintf(out, "[%c]", *at);
		else if (g_ascii_iscntrl(*at) || *at == '\\' ||
			 (!is_valid && !g_ascii_isprint(*at)))
			fputc('?', out);
		else
			fprintf(out, "%s%c", strchr("*?[# ", *at) ? "\\" : "", *at);
	}
}

static void write_rule(FILE *out, const struct region *region, const struct region_profile *profile)
{
	bool is_mangled = g_str_has_prefix(region->linker_name, "_Z");
	g_autofree char *calls = text_count(profile->calls);
	g_autofree char *mean =
		text_seconds(seconds_of(profile->inclusive) / MAX(recorded_calls(profile), 1));
	g_autofree char *name = text_printable(region->name);

	fprintf(out, "  # %s: %s calls of %s\n  EXCLUDE %s", name, calls, mean,
		is_mangled ? "MANGLED " : "");
	write_pattern(out, is_mangled ? region->linker_name : region->name);
	fputc('\n', out);
}

static void write_saving(FILE *out, const struct analysis *analysis, const GPtrArray *excluded)
{
	uint64_t events = 0;

	for (guint i = 0; i < excluded->len; i++)
		events += EVENTS_PER_CALL *
			  recorded_calls(
				  &analysis->parts.profile->regions
					   [((const struct region *)excluded->pdata[i])->index]);

	double share = MIN(1, (double)events / MAX(analysis->parts.run->records, 1));
	g_autofree char *saved = text_bytes(share * analysis->parts.run->trace->file_bytes);
	g_autofree char *whole = text_bytes(analysis->parts.run->trace->file_bytes);
	fprintf(out,
		"# This filter would save about %s of %s (%.0f%%).\n"
		"# Use it with `tracerun --filter FILE`, or as SCOREP_FILTERING_FILE.\n",
		saved, whole, 100 * share);
}

void render_filter(FILE *out, const struct analysis *analysis)
{
	g_autoptr(GPtrArray) excluded = g_ptr_array_new();
	g_autoptr(GPtrArray) kept = g_ptr_array_new();

	divide_functions(analysis, excluded, kept);
	if (excluded->len) {
		write_saving(out, analysis, excluded);
		write_compiler_flags(out, excluded, kept);
	} else {
		fputs("# No function is both short and frequent, so this filter would save "
		      "nothing.\n",
		      out);
	}
	fputs("SCOREP_REGION_NAMES_BEGIN\n", out);
	for (guint i = 0; i < excluded->len; i++) {
		const struct region *region = excluded->pdata[i];

		write_rule(out, region, &analysis->parts.profile->regions[region->index]);
	}
	fputs("SCOREP_REGION_NAMES_END\n", out);
}
