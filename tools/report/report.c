#include "tools/report/report.h"

#include "tools/base/message.h"
#include "tools/base/output.h"
#include "tools/report/render.h"

#include <errno.h>
#include <string.h>

enum {
	TEXT_ROWS = 10,
	TEXT_FINDINGS = 5,
	TEXT_CALL_PATHS = 200,
	HTML_FINDINGS = 30,
	HTML_ROWS = 20000,
};

static bool choose_format(struct report_request *request, const char *name, GError **error)
{
	static const char *const names[] = { [FORMAT_TEXT] = "text",
					     [FORMAT_CSV] = "csv",
					     [FORMAT_JSON] = "json",
					     [FORMAT_HTML] = "html" };
	const char *dot = request->path ? strrchr(request->path, '.') : NULL;
	const char *wanted = name ? name : dot ? dot + 1 : "";

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		if (g_ascii_strcasecmp(wanted, names[i]) == 0) {
			request->format = i;
			return true;
		}
	}
	return !name || fail(error, "there is no format \"%s\"; use text, csv, json or html", name);
}

static bool add_kinds_named(GPtrArray *kinds, const char *name,
			    const struct table_kind *const *offered, GError **error)
{
	g_autoptr(GString) names = g_string_new("all");
	bool found = false;

	for (; *offered; offered++) {
		g_string_append_printf(names, ", %s", (*offered)->name);
		if (g_ascii_strcasecmp(name, "all") != 0 &&
		    g_ascii_strcasecmp(name, (*offered)->name) != 0)
			continue;
		found = true;
		if (!g_ptr_array_find(kinds, *offered, NULL))
			g_ptr_array_add(kinds, (void *)*offered);
	}
	return found || fail(error, "there is no table \"%s\"; choose from %s", name, names->str);
}

static bool choose_tables(struct report_request *request, char **lists, const char *csv_table,
			  const struct table_kind *const *offered, GError **error)
{
	if (!lists && request->format == FORMAT_CSV)
		return add_kinds_named(request->kinds, csv_table, offered, error);
	if (!lists) {
		for (; *offered; offered++)
			if (request->format != FORMAT_TEXT || !(*offered)->is_detail)
				g_ptr_array_add(request->kinds, (void *)*offered);
		return true;
	}
	if (request->format == FORMAT_HTML)
		return fail(error, "the HTML page has every table; leave out --table");

	g_autofree char *joined = g_strjoinv(",", lists);
	g_auto(GStrv) names = g_strsplit(*joined ? joined : " ", ",", -1);
	for (char **name = names; *name; name++)
		if (!add_kinds_named(request->kinds, g_strstrip(*name), offered, error))
			return false;
	return true;
}

bool report_request_parse(struct report_request *request, struct report_options *options,
			  const struct table_kind *const *offered, GError **error)
{
	g_autofree char *format = options->format;
	g_auto(GStrv) tables = options->tables;

	*request = (struct report_request){ .path = options->path,
					    .kinds = g_ptr_array_new(),
					    .top = options->top };
	if (g_strcmp0(request->path, "-") == 0)
		g_clear_pointer(&request->path, g_free);
	if (!selection_parse(&request->selection, &options->selection, error) ||
	    !choose_format(request, format, error) ||
	    !choose_tables(request, tables, options->csv_table ?: "regions", offered, error))
		return false;
	if (request->path && output_is_named_like_archive(request->path))
		return fail(error,
			    "%s is named like a file of an OTF2 archive; choose another name",
			    request->path);
	if (request->top < 0 && request->top != REPORT_TOP_UNSET)
		return fail(error, "--top cannot be negative; 0 shows every row");
	if (request->format == FORMAT_CSV && request->kinds->len > 1 && !request->path)
		return fail(error, "a CSV file holds one table; name a folder for them with -o");
	return true;
}

void report_request_clear(struct report_request *request)
{
	selection_clear(&request->selection);
	g_ptr_array_unref(request->kinds);
	g_free(request->path);
}

static guint most_rows(const struct report_request *request, const struct table_kind *kind)
{
	guint asked = request->top > 0 ? (guint)request->top : G_MAXUINT;

	if (request->format == FORMAT_HTML)
		return MIN(asked, kind->layout == LAYOUT_FINDINGS ? HTML_FINDINGS : HTML_ROWS);
	if (request->format != FORMAT_TEXT || request->top != REPORT_TOP_UNSET)
		return asked;
	if (kind->layout == LAYOUT_TREE)
		return TEXT_CALL_PATHS;
	return kind->layout == LAYOUT_FINDINGS ? TEXT_FINDINGS : TEXT_ROWS;
}

struct analysis *report_analyse(const char *path, struct selection *selection,
				enum analysis_level level, const struct ranks *ranks,
				GError **error)
{
	g_autoptr(GError) own = NULL;
	struct trace *trace = trace_open(path, &own);
	struct analysis *analysis = NULL;

	if (trace)
		selection_bind(selection, trace, &own);
	if (ranks_succeed(ranks, own, error))
		analysis = analysis_run(trace, selection, level, ranks, error);
	if (!analysis)
		trace_close(trace);
	return analysis;
}

void report_close(struct analysis *analysis)
{
	struct trace *trace = analysis ? analysis->parts.run->trace : NULL;

	analysis_free(analysis);
	trace_close(trace);
}

static bool write_file(const char *path, const struct report_request *request,
		       const GPtrArray *tables, const struct analysis *analysis, GError **error)
{
	enum report_format format = request->format;
	struct output output;

	if (!output_open(&output, path, error))
		return false;
	if (format == FORMAT_TEXT)
		render_text(output.file, tables);
	else if (format == FORMAT_CSV)
		render_csv(output.file, tables->pdata[0]);
	else if (format == FORMAT_JSON)
		render_json(output.file, tables);
	else if (format == FORMAT_HTML)
		render_html(output.file, tables, analysis, request->source_folder);
	else
		render_filter(output.file, analysis);
	if (ferror(output.file))
		output.failure = errno ? errno : EIO;
	return output_close(&output, true, error);
}

/* Tables gain columns, so an earlier file's heading need not have them all. */
static bool has_heading_of(const char *start, const void *data)
{
	const struct table *table = data;
	g_autofree char *heading = g_strndup(start, strcspn(start, "\n"));
	g_auto(GStrv) names = g_strsplit(heading, ",", -1);
	guint keys = 0, found = 0;

	for (guint i = 0; i < table->width; i++) {
		const char *key = table->kind->columns[i].key;

		keys += key != NULL;
		found += key && g_strv_contains((const char *const *)names, key);
	}
	return found == g_strv_length(names) && 2 * found > keys;
}

static char *csv_path(const char *folder, const struct table *table)
{
	return g_strdup_printf("%s/%s.csv", folder, table->kind->name);
}

static bool write_csv_folder(const struct report_request *request, const GPtrArray *tables,
			     GError **error)
{
	const char *folder = request->path;

	if (g_mkdir_with_parents(folder, 0777))
		return fail(error, "cannot make the folder %s: %s", folder, g_strerror(errno));

	for (guint i = 0; i < tables->len; i++) {
		g_autofree char *path = csv_path(folder, tables->pdata[i]);

		if (!output_may_replace(path, has_heading_of, tables->pdata[i]))
			return fail(error,
				    "%s is not a table of tracerun's; move it, or choose another "
				    "folder with -o",
				    path);
	}
	for (guint i = 0; i < tables->len; i++) {
		const struct table *table = tables->pdata[i];
		g_autofree char *path = csv_path(folder, table);
		g_autoptr(GPtrArray) one = g_ptr_array_new();

		g_ptr_array_add(one, (void *)table);
		if (!write_file(path, request, one, NULL, error))
			return false;
	}
	return true;
}

bool report_write(const struct report_request *request,
		  void (*fill)(struct table *table, const void *source), const void *source,
		  const struct analysis *analysis, GError **error)
{
	g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);

	for (guint i = 0; i < request->kinds->len; i++) {
		const struct table_kind *kind = request->kinds->pdata[i];
		struct table *table = table_create(kind, most_rows(request, kind));

		fill(table, source);
		table_finish(table);
		g_ptr_array_add(tables, table);
	}
	if (request->format == FORMAT_CSV && tables->len > 1)
		return write_csv_folder(request, tables, error);
	return write_file(request->path ? request->path : "-", request, tables, analysis, error);
}
