#include "tools/base/message.h"
#include "tools/cli/commands.h"
#include "tools/report/comparison.h"
#include "tools/report/report.h"

#include <math.h>

enum {
	EXIT_SLOWER = 1
};

/* Infinity if `text` is NULL. */
static bool parse_percent(const char *text, double *percent, GError **error)
{
	char *rest;

	*percent = text ? g_ascii_strtod(text, &rest) : INFINITY;
	if (!text || (rest != text && (!*rest || g_str_equal(rest, "%")) && *percent >= 0))
		return true;
	return fail(error, "--fail-above %s is not a percentage such as 5 or 2.5", text);
}

static void fill(struct table *table, const void *comparison)
{
	comparison_fill(table, comparison);
}

static int compare(const struct report_request *request, const struct analysis *before,
		   const struct analysis *after, double allowed_percent)
{
	g_autoptr(GError) error = NULL;
	struct comparison comparison = { { before, after },
					 { digest_new(before), digest_new(after) } };
	bool written = report_write(request, fill, &comparison, NULL, &error);

	digest_free(comparison.digests[BEFORE]);
	digest_free(comparison.digests[AFTER]);
	if (!written)
		return command_failed(error);

	double percent = comparison_percent_slower(before, after);
	if (percent <= allowed_percent)
		return 0;
	message("%s took %.1f%% longer than %s; --fail-above allows %g%%",
		after->parts.run->trace->path, percent, before->parts.run->trace->path,
		allowed_percent);
	return EXIT_SLOWER;
}

static int run(const struct report_request *request, char **paths, double allowed_percent)
{
	g_autoptr(GError) error = NULL;
	/* A selection is bound to one trace. The copies share the list of ranks. */
	struct selection first = request->selection, second = request->selection;
	struct analysis *before = report_analyse(paths[0], &first, ANALYSE_ALL, NULL, &error);
	struct analysis *after =
		before ? report_analyse(paths[1], &second, ANALYSE_ALL, NULL, &error) : NULL;
	int status =
		after ? compare(request, before, after, allowed_percent) : command_failed(error);

	report_close(after);
	report_close(before);
	return status;
}

int command_diff(int argc, char **argv)
{
	struct report_options given = { .top = REPORT_TOP_UNSET };
	g_autofree char *fail_above = NULL;
	const struct flag options[] = {
		{ "fail-above", 0, FLAG_TEXT, &fail_above,
		  "Exit with status 1 if the second run took more than this much longer",
		  "PERCENT" },
		REPORT_OPTION_ENTRIES(given),
		{ 0 },
	};
	g_auto(GStrv) operands = command_parse(argc, argv, options, 2, 2);
	g_autoptr(GError) error = NULL;
	struct report_request request;
	double allowed_percent;
	int status = EXIT_BAD_USAGE;

	if (!operands)
		return EXIT_BAD_USAGE;
	if (!report_request_parse(&request, &given, comparisons, &error) ||
	    !parse_percent(fail_above, &allowed_percent, &error))
		message("%s", error->message);
	else
		status = run(&request, operands, allowed_percent);
	report_request_clear(&request);
	return status;
}
