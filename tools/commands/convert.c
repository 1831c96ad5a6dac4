#include "tools/commands/commands.h"
#include "tools/common/files.h"
#include "tools/common/message.h"
#include "tools/common/text.h"
#include "tools/convert/spool.h"
#include "tools/launch/finish.h"
#include "tools/launch/job.h"

#include <unistd.h>

/* A job starter may return while its ranks are still dying. */
#define PATIENCE_SECONDS 2.0

/* Those of the recording options that also make sense afterwards. */
static const enum option_id shared_options[] = {
	OPTION_output, OPTION_force,  OPTION_quiet,   OPTION_keep_raw, OPTION_only,
	OPTION_skip,   OPTION_filter, OPTION_include, OPTION_exclude,  OPTION_max_depth,
};

static bool convert_folder(const char *folder, struct plan *plan, bool *whole, GError **error)
{
	uint32_t skipped = ~plan->settings.interfaces &
			   ~(plan->settings.interfaces & INTERFACE_MPI ? INTERFACE_MPI_QUERIES : 0);
	bool narrowed = skipped || plan->settings.max_depth || plan->settings.filtered;
	struct convert_request request = {
		.output = plan->output ?: folder,
		.rules = { plan->filter, skipped, plan->settings.max_depth },
		.quiet = plan->settings.quiet,
	};
	g_autofree char *raw = job_path(folder, NULL), *word = text_shell_word(folder);
	g_autoptr(GPtrArray) spools = spool_list(raw);

	if (!spools->len && !folder_has(folder, "traces.otf2"))
		return fail(error,
			    "%s holds no spools; give the folder that a traced run left, with raw/ "
			    "in it",
			    folder);
	if (!spools->len && (narrowed || plan->output))
		return fail(
			error,
			"the spools of %s are gone; record with --keep-raw to convert a run again",
			folder);
	if (!spools->len) {
		if (!request.quiet)
			message("%s/traces.otf2 is already complete; to see what was slow: "
				"tracerun report %s",
				folder, word);
		return true;
	}
	if (plan->output && !plan->force && folder_has(plan->output, "traces.otf2"))
		return fail(error,
			    "%s already holds a trace; choose another folder, or replace it with "
			    "--force",
			    plan->output);
	if (!plan->settings.filtered)
		job_read_filter(folder, plan->filter);
	return finish_convert(folder, request, plan->settings.keep_raw || narrowed, whole, error);
}

int command_convert(int argc, char **argv)
{
	g_autoptr(GArray) options = options_new();
	g_auto(GStrv) operands = command_parse_recording(
		argc, argv, shared_options, G_N_ELEMENTS(shared_options), options, 1, 1);
	g_autoptr(GError) error = NULL;
	AUTO_PLAN plan = { 0 };
	bool whole = true;

	if (!operands)
		return EXIT_BAD_USAGE;
	if (!plan_make(&plan, options, &error))
		return command_failed(error);

	const char *folder = operands[0];
	struct census census = finish_await(folder, false, PATIENCE_SECONDS);
	if (census.activity == JOB_RUNNING) {
		message("process %u of the job in %s is still running; wait for it, or use "
			"`tracerun snapshot`",
			census.pid, folder);
		return EXIT_BAD_INPUT;
	}

	finish_lift_limits();
	int lock = job_lock(folder);
	bool converted = convert_folder(folder, &plan, &whole, &error);
	close(lock);
	return !converted ? command_failed(error) : whole ? 0 : EXIT_BAD_INPUT;
}
