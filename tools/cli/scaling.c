#include "tools/base/message.h"
#include "tools/cli/commands.h"
#include "tools/report/report.h"
#include "tools/report/scaling_tables.h"

/* Each analysis keeps the selection that is bound to its trace. The copies share the list of ranks.
 */
static bool read_runs(struct scaling *scaling, char **paths, struct selection *selections,
		      GError **error)
{
	bool works = true;

	for (guint i = 0; works && paths[i]; i++) {
		struct analysis *analysis =
			report_analyse(paths[i], &selections[i], ANALYSE_ALL, NULL, error);

		works = analysis && scaling_add(scaling, &analysis, error);
		report_close(analysis);
	}
	return works && scaling_finish(scaling, error);
}

static void fill(struct table *table, const void *scaling)
{
	scaling_tables_fill(table, scaling);
}

static int run(const struct report_request *request, char **paths, bool is_weak)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)digest_free);
	g_autofree struct selection *selections = g_new(struct selection, g_strv_length(paths));
	struct scaling scaling = { is_weak, runs };

	for (guint i = 0; paths[i]; i++)
		selections[i] = request->selection;

	bool works = read_runs(&scaling, paths, selections, &error) &&
		     report_write(request, fill, &scaling, NULL, &error);
	report_close(scaling.analysis);
	return works ? 0 : command_failed(error);
}

int command_scaling(int argc, char **argv)
{
	struct report_options given = { .top = REPORT_TOP_UNSET, .csv_table = "runs" };
	bool is_weak = false;
	const struct flag options[] = {
		{ "weak", 0, FLAG_SWITCH, &is_weak,
		  "The work grows with the ranks or threads, so the time should stay the same" },
		REPORT_OUTPUT_ENTRIES(given, "runs"),
		{ 0 },
	};
	g_auto(GStrv) operands = command_parse(argc, argv, options, 1, G_MAXUINT);
	g_autoptr(GError) error = NULL;
	struct report_request request;
	int status = EXIT_BAD_USAGE;

	if (!operands)
		return EXIT_BAD_USAGE;
	if (report_request_parse(&request, &given, scaling_tables, &error))
		status = run(&request, operands, is_weak);
	else
		message("%s", error->message);
	report_request_clear(&request);
	return status;
}
