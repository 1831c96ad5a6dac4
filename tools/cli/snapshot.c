#include "tools/base/descriptors.h"
#include "tools/base/files.h"
#include "tools/base/message.h"
#include "tools/cli/commands.h"
#include "tools/job/hosts/host.h"
#include "tools/job/lifetime/earlier_trace.h"
#include "tools/job/lifetime/finish.h"
#include "tools/job/lifetime/job.h"
#include "tools/job/lifetime/procfs.h"

static const enum option_id shared_options[] = { OPTION_output, OPTION_force, OPTION_quiet };

static char *next_snapshot_folder(const char *folder)
{
	for (unsigned number = 1;; number++) {
		g_autofree char *name = g_strdup_printf("snapshot-%u", number);

		if (!folder_has(folder, name))
			return g_build_filename(folder, name, NULL);
	}
}

static bool take_snapshot(const char *folder, struct plan *plan, bool *whole, GError **error)
{
	g_autoptr(GPtrArray) spools = host_reachable_spools(folder);
	g_autofree char *output =
		plan->output ? g_strdup(plan->output) : next_snapshot_folder(folder);
	struct convert_request request = { spools,
					   output,
					   { plan->filter },
					   plan->settings.quiet,
					   procfs_image_is_running,
					   procfs_can_see };

	if (!spools->len && folder_has(folder, "traces.otf2"))
		return fail(
			error,
			"the job in %s is over, and its trace is complete; use `tracerun report`",
			folder);
	if (!spools->len)
		return fail(error, "%s holds no running job; give the folder that it records to",
			    folder);

	AUTO_LOCK lock = NULL;
	if (same_file(output, folder))
		return fail(error, "%s is the job's own folder; choose another with -o", output);
	if (!earlier_trace_take_output(output, plan->force, &lock, error))
		return false;
	job_read_filter(folder, plan->filter);
	hosts_report_held_spools(folder);
	return convert(&request, whole, error);
}

int command_snapshot(int argc, char **argv)
{
	g_autoptr(GArray) options = options_new();
	g_auto(GStrv) operands = command_parse_recording(
		argc, argv, shared_options, G_N_ELEMENTS(shared_options), options, 1, 1);
	g_autoptr(GError) error = NULL;
	AUTO_PLAN plan = { 0 };
	bool whole = false;

	if (!operands)
		return EXIT_BAD_USAGE;
	descriptors_lift_limit();
	if (!plan_make(&plan, options, &error) || !descriptors_suffice(DESCRIPTORS_FOR_JOB, &error))
		return command_failed(error);

	/* If the job ends meanwhile, its spools must stay until we have read them. */
	AUTO_LOCK own_spools = host_lock(operands[0]);
	AUTO_LOCK lock = job_lock(operands[0]);
	bool taken = take_snapshot(operands[0], &plan, &whole, &error);
	return !taken ? command_failed(error) : whole ? 0 : EXIT_BAD_INPUT;
}
