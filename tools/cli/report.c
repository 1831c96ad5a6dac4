#include "tools/report/report.h"

#include "tools/base/message.h"
#include "tools/cli/commands.h"
#include "tools/job/hosts/world.h"
#include "tools/report/catalogue.h"

#include <unistd.h>

static enum analysis_level level_for(const struct report_request *request)
{
	if (request->format == FORMAT_HTML)
		return ANALYSE_TIMELINE;
	for (guint i = 0; i < request->kinds->len; i++)
		if (!((const struct table_kind *)request->kinds->pdata[i])->needs_only_profile)
			return ANALYSE_ALL;
	return ANALYSE_PROFILE;
}

static void fill(struct table *table, const void *analysis)
{
	table->kind->fill(table, analysis);
}

static int run(struct report_request *request, const char *path, char **command)
{
	AUTO_WORLD world = world_join(command);
	const struct ranks *ranks = level_for(request) < ANALYSE_TIMELINE ? world.ranks : NULL;

	if (!world_leads(&world)) {
		if (ranks)
			report_analyse(path, &request->selection, level_for(request), ranks, NULL);
		return 0;
	}

	g_autoptr(GError) error = NULL;
	struct analysis *analysis =
		report_analyse(path, &request->selection, level_for(request), ranks, &error);

	if (!analysis)
		return command_failed(error);

	bool written = report_write(request, fill, analysis, analysis, &error);
	report_close(analysis);
	return written ? 0 : command_failed(error);
}

/* Text gets the call paths after its profile. A CSV file has room only for them. */
static void add_tree(struct report_request *request, bool named_tables)
{
	guint profile = 0;

	if (request->format == FORMAT_CSV && !named_tables)
		g_ptr_array_set_size(request->kinds, 0);
	if (g_ptr_array_find(request->kinds, &tree_table, NULL) ||
	    (request->format == FORMAT_CSV && request->kinds->len))
		return;

	bool has_profile = g_ptr_array_find(request->kinds, &regions_table, &profile);
	g_ptr_array_insert(request->kinds, has_profile ? (int)profile + 1 : -1,
			   (void *)&tree_table);
}

int command_report(int argc, char **argv)
{
	struct report_options given = { .top = REPORT_TOP_UNSET };
	bool tree = false, suggest_filter = false;
	g_autofree char *source = NULL;
	const struct flag options[] = {
		REPORT_OPTION_ENTRIES(given),
		{ "tree", 0, FLAG_SWITCH, &tree, "Show the call paths too" },
		{ "source", 0, FLAG_TEXT, &source,
		  "In the HTML page, show the lines around each finding's sites, from files under "
		  "DIR",
		  "DIR" },
		{ "suggest-filter", 0, FLAG_SWITCH, &suggest_filter,
		  "In place of the report, write a filter file that drops short, frequent "
		  "functions" },
		{ 0 },
	};
	g_auto(GStrv) command = g_strdupv(argv);
	g_auto(GStrv) operands = command_parse(argc, argv, options, 1, 1);
	g_autoptr(GError) error = NULL;
	struct report_request request;
	bool named_tables = given.tables != NULL;
	int status = EXIT_BAD_USAGE;

	if (!operands)
		return EXIT_BAD_USAGE;
	if (!report_request_parse(&request, &given, catalogue, &error)) {
		message("%s", error->message);
	} else if (suggest_filter && (request.format != FORMAT_TEXT || named_tables || tree)) {
		message("--suggest-filter writes a filter file, and takes no format or tables");
	} else if (source && request.format != FORMAT_HTML) {
		message("--source is for the HTML page; add -o report.html");
	} else if (source &&
		   (!g_file_test(source, G_FILE_TEST_IS_DIR) || access(source, R_OK | X_OK))) {
		message("--source %s is no folder that can be read; name the one that holds the "
			"program's source",
			source);
	} else {
		request.source_folder = source;
		if (tree)
			add_tree(&request, named_tables);
		if (suggest_filter) {
			request.format = FORMAT_FILTER;
			g_ptr_array_set_size(request.kinds, 0);
		}
		status = run(&request, operands[0], command);
	}
	report_request_clear(&request);
	return status;
}
