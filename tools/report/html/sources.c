/* The lines of source around the findings' sites. A trace may name any path, so a site is only ever
 * matched against the files that a walk of the user's folder has found, and no link is followed. */
#include "tools/report/html/parts.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>

enum {
	LINES_AROUND = 5,
	LONGEST_LINE = 240,
	LARGEST_FILE = 32 << 20,
	MOST_SITES = 6, /* Of one finding. */
	TAB_WIDTH = 4,
};

struct site {
	char *file;
	guint line;
};

static void clear_site(void *site)
{
	g_free(((struct site *)site)->file);
}

static const char *base_name(const char *path)
{
	return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* Sites stand in a text as "NAME at FILE:LINE" or "NAME (FILE:LINE)". */
static void add_sites(GArray *sites, const GRegex *pattern, const struct cell *cell)
{
	g_autofree char *text = g_utf8_make_valid(cell->is_empty ? "" : cell->text, -1);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *line = g_match_info_fetch(match, 2);
		struct site site = { g_match_info_fetch(match, 1),
				     (guint)g_ascii_strtoull(line, NULL, 10) };
		bool is_new = sites->len < MOST_SITES;

		for (guint i = 0; i < sites->len; i++)
			is_new &= g_array_index(sites, struct site, i).line != site.line ||
				  !g_str_equal(base_name(g_array_index(sites, struct site, i).file),
					       base_name(site.file));
		if (is_new)
			g_array_append_val(sites, site);
		else
			g_free(site.file);
	}
}

/* Adds the path of each regular file to the list that `by_name` has for its name, if any. */
static void find_files(const char *folder, GHashTable *by_name)
{
	FTS *walk = fts_open((char *const[]){ (char *)folder, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);

	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		GPtrArray *paths = g_hash_table_lookup(by_name, entry->fts_name);

		if (entry->fts_info == FTS_D && entry->fts_level && *entry->fts_name == '.')
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_F && paths &&
			 entry->fts_statp->st_size <= LARGEST_FILE)
			g_ptr_array_add(paths, g_strdup(entry->fts_path));
	}
	if (walk)
		fts_close(walk);
}

/* How many of their last parts two paths have in common. */
static guint common_ending(const char *one, const char *other)
{
	g_auto(GStrv) a = g_strsplit(one, "/", -1), b = g_strsplit(other, "/", -1);
	guint i = g_strv_length(a), j = g_strv_length(b), count = 0;

	while (i && j && g_str_equal(a[--i], b[--j]))
		count++;
	return count;
}

/* A call's site has only the file's name. Its path is known if all functions agree on it. */
static const char *path_in_trace(const struct trace *trace, const char *file)
{
	const char *path = NULL;

	for (guint i = 0; !strchr(file, '/') && i < trace->regions->len; i++) {
		const char *own = ((const struct region *)trace->regions->pdata[i])->file;

		if (!g_str_equal(base_name(own), file))
			continue;
		if (path && !g_str_equal(path, own))
			return file;
		path = own;
	}
	return path ?: file;
}

/* NULL if several fit equally well. */
static const char *choose_file(const GPtrArray *paths, const char *wanted)
{
	const char *best = NULL;
	guint most = 0;

	for (guint i = 0; i < paths->len; i++) {
		guint common = common_ending(paths->pdata[i], wanted);

		if (common >= most)
			best = common > most ? paths->pdata[i] : NULL;
		most = MAX(most, common);
	}
	return best;
}

static json_object *new_line(const char *line)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (; *line; line++)
		if (*line == '\t')
			g_string_append_printf(text, "%*s",
					       (int)(TAB_WIDTH - text->len % TAB_WIDTH), "");
		else
			g_string_append_c(text, *line);
	return data_text(text->str, LONGEST_LINE);
}

/* Returns what is wrong, or NULL. */
static const char *add_lines(json_object *excerpt, const char *path, guint wanted)
{
	g_autofree char *text = NULL;
	gsize size;

	if (!g_file_get_contents(path, &text, &size, NULL))
		return "the file cannot be read";
	if (strlen(text) < size)
		return "the file is not text in UTF-8";

	const char *at = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0);
	json_object *lines = json_object_new_array();
	guint number = 1, first = MAX(wanted, LINES_AROUND + 1) - LINES_AROUND;

	for (; *at && number <= wanted + LINES_AROUND; number++) {
		size_t length = strcspn(at, "\r\n");
		g_autofree char *line = number >= first ? g_strndup(at, length) : NULL;

		if (line)
			json_object_array_add(lines, new_line(line));
		at += length +
		      (at[length] == '\r' && at[length + 1] == '\n' ? 2 : at[length] != '\0');
	}
	if (number <= wanted) {
		json_object_put(lines);
		return "the file has no such line, so it has changed";
	}
	data_set_number(excerpt, "first", first);
	json_object_object_add(excerpt, "lines", lines);
	return NULL;
}

static json_object *new_excerpt(const struct trace *trace, GHashTable *by_name,
				const struct site *site)
{
	const GPtrArray *paths = g_hash_table_lookup(by_name, base_name(site->file));
	const char *path = choose_file(paths, path_in_trace(trace, site->file));
	json_object *excerpt = json_object_new_object();
	const char *problem = path         ? add_lines(excerpt, path, site->line)
			      : paths->len ? "several files in the source folder have that name"
					   : "the source folder has no such file";

	json_object_object_add(excerpt, "file",
			       data_text(base_name(site->file), DATA_LONGEST_NAME));
	data_set_number(excerpt, "line", site->line);
	if (problem)
		json_object_object_add(excerpt, "problem", json_object_new_string(problem));
	return excerpt;
}

char *page_sources(const struct table *findings, const struct trace *trace, const char *folder)
{
	static const char *const keys[] = { "cause_site", "site", "text", "chain" };
	g_autoptr(GRegex) pattern =
		g_regex_new("(?: at |\\()((?:(?! at )[^():])+):([1-9]\\d{0,7})\\b", 0, 0, NULL);
	g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
							      (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GPtrArray) by_finding =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	json_object *all = json_object_new_array();

	for (guint row = 0; row < findings->rows; row++) {
		GArray *sites = g_array_new(FALSE, FALSE, sizeof(struct site));

		g_array_set_clear_func(sites, clear_site);
		g_ptr_array_add(by_finding, sites);
		for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
			add_sites(sites, pattern, table_find(findings, row, keys[i]));
		for (guint i = 0; i < sites->len; i++)
			g_hash_table_insert(
				by_name,
				(void *)base_name(g_array_index(sites, struct site, i).file),
				g_ptr_array_new_with_free_func(g_free));
	}
	find_files(folder, by_name);
	for (guint row = 0; row < by_finding->len; row++) {
		const GArray *sites = by_finding->pdata[row];
		json_object *excerpts = json_object_new_array();

		for (guint i = 0; i < sites->len; i++)
			json_object_array_add(
				excerpts,
				new_excerpt(trace, by_name, &g_array_index(sites, struct site, i)));
		json_object_array_add(all, excerpts);
	}
	return data_serialise(all);
}
