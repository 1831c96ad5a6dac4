#include "tools/base/collections.h"
#include "tools/base/descriptors.h"
#include "tools/base/files.h"
#include "tools/base/message.h"
#include "tools/base/text.h"
#include "tools/cli/commands.h"
#include "tools/job/hosts/host.h"
#include "tools/job/hosts/world.h"
#include "tools/job/lifetime/earlier_trace.h"
#include "tools/job/lifetime/finish.h"
#include "tools/job/lifetime/job.h"
#include "tools/job/lifetime/limits.h"
#include "tools/otf2/write/placement.h"
#include "tools/spool/reader.h"

#include <stdio.h>

/* A job starter may return while its ranks are still dying. */
#define PATIENCE_SECONDS 2.0
/* For another host to get on with moving its spools. */
#define MOVE_SECONDS 10.0

/* Those of the recording options that also make sense afterwards. */
static const enum option_id shared_options[] = {
	OPTION_output, OPTION_force,  OPTION_quiet,   OPTION_keep_raw, OPTION_only,
	OPTION_skip,   OPTION_filter, OPTION_include, OPTION_exclude,  OPTION_max_depth,
};

/* Brings in what this host still has on its local storage. */
static bool collect(char **folders, GError **error)
{
	for (; *folders; folders++) {
		if (job_is_held(*folders) && !job_find_process(*folders))
			return fail(error,
				    "the job in %s is still running on another host; wait for it, "
				    "or use `tracerun snapshot`",
				    *folders);

		struct job_liveness liveness = finish_host(*folders, false, PATIENCE_SECONDS);
		if (liveness.activity == JOB_RUNNING)
			return fail(error,
				    "process %u on %s, of the job in %s, is still running; wait "
				    "for it, or use `tracerun snapshot`",
				    liveness.pid, g_get_host_name(), *folders);
	}
	return true;
}

/* Under a job starter, every host does that. */
static bool collect_everywhere(const struct world *world, char **folders, GError **error)
{
	g_autoptr(GError) own = NULL;

	collect(folders, &own);
	for (char **folder = folders; world->is_first && !own && *folder; folder++)
		hosts_await_spools(*folder, MOVE_SECONDS);
	return ranks_succeed(world->ranks, own, error);
}

/* A folder is a run's, or holds copies of spools. */
static GPtrArray *list_spools(char **folders, GError **error)
{
	g_autoptr(GPtrArray) spools = g_ptr_array_new_with_free_func(g_free);

	for (char **folder = folders; *folder; folder++) {
		guint before = spools->len;

		list_absorb(spools, host_reachable_spools(*folder));
		if (spools->len == before)
			list_absorb(spools, spool_list(*folder));
		if (spools->len > before || (!folders[1] && folder_has(*folder, "traces.otf2")))
			continue;
		if (hosts_report_held_spools(*folder))
			fail(error, "%s holds no spools yet", *folder);
		else
			fail(error,
			     "%s holds no spools; give the folder that a traced run left, with "
			     "raw/ "
			     "in it",
			     *folder);
		return NULL;
	}
	if (folders[1])
		spool_drop_copies(spools);
	return g_steal_pointer(&spools);
}

static bool is_narrowed(const struct convert_request *request, const struct plan *plan)
{
	return request->rules.skipped_interfaces || request->rules.max_depth ||
	       plan->settings.filtered;
}

static struct convert_request request_of(const char *folder, struct plan *plan)
{
	uint32_t skipped = ~plan->settings.interfaces &
			   ~(plan->settings.interfaces & INTERFACE_MPI ? INTERFACE_MPI_QUERIES : 0);

	if (!plan->settings.filtered)
		job_read_filter(folder, plan->filter);
	return (struct convert_request){
		.output = plan->output ?: folder,
		.rules = { plan->filter, skipped, plan->settings.max_depth },
		.quiet = plan->settings.quiet,
	};
}

/* The spools to convert, which are none if the archive is complete; or NULL. */
static GPtrArray *choose_spools(char **folders, const struct plan *plan, bool narrowed,
				struct lock **output_lock, GError **error)
{
	const char *folder = folders[0];
	g_autoptr(GPtrArray) spools = list_spools(folders, error);

	if (spools && !spools->len && (narrowed || plan->output)) {
		fail(error,
		     "the spools of %s are gone; record with --keep-raw to convert a run again",
		     folder);
		return NULL;
	}
	if (spools && plan->output &&
	    !(same_file(plan->output, folder)
		      ? placement_check_choice(folder, plan->force, error)
		      : earlier_trace_take_output(plan->output, plan->force, output_lock, error)))
		return NULL;
	return g_steal_pointer(&spools);
}

static void report_complete(const char *folder, const GPtrArray *no_spools, bool quiet)
{
	g_autofree char *word = text_shell_word(folder);

	if (job_is_discarded(folder))
		job_close(folder, no_spools);
	if (!quiet)
		message("%s/traces.otf2 is already complete; to see what was slow: tracerun report "
			"%s",
			folder, word);
}

static int lead(char **folders, const struct plan *plan, struct convert_request request)
{
	const char *folder = folders[0];
	bool narrowed = is_narrowed(&request, plan), whole = true;
	g_autoptr(GError) error = NULL;
	AUTO_LOCK lock = job_lock(folder);
	AUTO_LOCK output_lock = NULL;
	g_autoptr(GPtrArray) spools = choose_spools(folders, plan, narrowed, &output_lock, &error);

	request.spools = spools;
	if (ranks_all(request.ranks, spools && spools->len))
		finish_convert(folder, request, plan->settings.keep_raw || narrowed || folders[1],
			       &whole, &error);
	else if (spools)
		report_complete(folder, spools, request.quiet);
	return error ? command_failed(error) : whole ? 0 : EXIT_BAD_INPUT;
}

/* The leader reports every fault, and would be killed if a helper ended with one. */
static int help(const struct convert_request *request)
{
	bool whole;

	if (request->ranks && ranks_all(request->ranks, true))
		convert(request, &whole, NULL);
	return 0;
}

int command_convert(int argc, char **argv)
{
	g_autoptr(GArray) options = options_new();
	g_auto(GStrv) command = g_strdupv(argv);
	g_auto(GStrv) folders = command_parse_recording(
		argc, argv, shared_options, G_N_ELEMENTS(shared_options), options, 1, G_MAXUINT);
	g_autoptr(GError) error = NULL;
	AUTO_PLAN plan = { 0 };

	if (!folders)
		return EXIT_BAD_USAGE;
	if (!plan_make(&plan, options, &error))
		return command_failed(error);

	limits_lift();
	if (!descriptors_suffice(DESCRIPTORS_FOR_JOB, &error))
		return command_failed(error);

	AUTO_WORLD world = world_join(command);
	struct convert_request request = request_of(folders[0], &plan);
	bool collected = collect_everywhere(&world, folders, &error);

	request.ranks = world.ranks;
	if (!collected)
		return ranks_lead(world.ranks) ? command_failed(error) : 0;
	return world_leads(&world) ? lead(folders, &plan, request) : help(&request);
}
