#include "tools/analyse/analysis.h"

#include "tools/analyse/causes/path_steps.h"
#include "tools/analyse/findings/findings.h"
#include "tools/analyse/profile/efficiency.h"
#include "tools/analyse/profile/share.h"

void analysis_free(struct analysis *analysis)
{
	if (!analysis)
		return;
	g_clear_pointer(&analysis->findings, g_array_unref);
	g_clear_pointer(&analysis->path_steps, g_array_unref);
	parts_clear(&analysis->parts);
	launches_free(analysis->launches);
	g_free(analysis);
}

static bool read_range(struct parts *parts, struct process_range range, GError **error)
{
	const struct trace *trace = parts->run->trace;
	struct progress *bar = progress_start("reading", trace->file_bytes);
	bool whole = true;

	for (guint i = range.first; whole && i < range.end; i++)
		whole = parts_read(parts, trace->processes->pdata[i], bar, error);
	progress_finish(bar);
	return whole;
}

static bool read_on_ranks(struct parts *parts, const struct ranks *ranks, GError **error)
{
	struct run *run = parts->run;
	g_autoptr(GError) failure = NULL;

	run->shares = shares_new(run, ranks->count);
	read_range(parts, g_array_index(run->shares, struct share, ranks->own).range, &failure);
	if (!ranks_succeed(ranks, failure, error))
		return false;
	for (uint32_t rank = 1; rank < ranks->count; rank++) {
		struct share *share = &g_array_index(run->shares, struct share, rank);

		if (!ranks_lead(ranks) && rank != ranks->own)
			continue;
		share->delivery = delivery_begin(ranks, rank);
		parts_share(parts, share);
		delivery_end(&share->delivery);
		failure = share->delivery.error;
	}
	if (!ranks_succeed(ranks, failure, error))
		return false;
	run->readers = ranks;
	return true;
}

static void finish_profile(struct parts *parts)
{
	calltree_finish(parts->run->tree);
	profile_finish(parts->profile);
}

/* Adds the findings and the critical path of `parts`, whose profile it finishes. */
static bool find_causes(struct analysis *analysis, struct parts *parts, uint32_t launch,
			GError **error)
{
	struct critical_path *path = critical_path_find(
		parts->run, parts->dependencies, parts->mixes, analysis->parts.timeline, error);

	if (!path)
		return false;
	finish_profile(parts);

	g_autoptr(GPtrArray) causes =
		causes_find(parts->run, parts->mixes, parts->locks, parts->waits, path, error);
	struct results results = parts_results(parts);
	results.causes = causes;
	results.path_length = path->length;
	critical_path_free(path);
	if (!causes)
		return false;

	uint32_t width =
		efficiency_of(parts->run, analysis->launches, EFFICIENCY_OF_THREADS).members;
	g_autoptr(GArray) steps =
		path_steps_of(parts->profile, parts->io, width, results.path_length);
	g_autoptr(GArray) findings = findings_of(&results);
	if (!parts->run->is_attached)
		path_steps_append(analysis->path_steps, steps, launch);
	findings_append(analysis->findings, findings, launch);
	return true;
}

static bool analyse_launch(struct analysis *analysis, uint32_t launch, GError **error)
{
	struct run *whole = analysis->parts.run;
	const GPtrArray *processes = whole->trace->processes;
	g_autofree bool *own = g_new0(bool, processes->len), *needed = g_new0(bool, processes->len);
	struct selection selection = *whole->selection;
	struct parts parts;
	bool works = true;

	selection.only = own;
	launches_mark(analysis->launches, launch, own, needed);
	parts_init(&parts, whole->trace, &selection, analysis->launches, ANALYSE_ALL);
	for (guint i = 0; works && i < processes->len; i++)
		works = !needed[i] || parts_read(&parts, processes->pdata[i], NULL, error);
	run_measure(parts.run);
	works = works && parts_relate_threads(&parts, error) &&
		find_causes(analysis, &parts, launch, error);
	for (guint i = 0; i < whole->trace->locations->len; i++)
		whole->threads[i].critical += parts.run->threads[i].critical;
	parts_clear(&parts);
	return works;
}

static bool explain(struct analysis *analysis, GError **error)
{
	struct parts *parts = &analysis->parts;

	analysis->findings = finding_list_new();
	analysis->path_steps = path_steps_new();
	if (!parts_relate_threads(parts, error) ||
	    (parts->lateness && !lateness_finish(parts->lateness, error)))
		return false;
	if (!launches_are_apart(analysis->launches, parts->run))
		return find_causes(analysis, parts, NO_LAUNCH, error);

	finish_profile(parts);
	for (uint32_t launch = NO_LAUNCH; launch <= launches_count(analysis->launches); launch++)
		if (launches_thread_time(analysis->launches, parts->run, launch) &&
		    !analyse_launch(analysis, launch, error))
			return false;
	return true;
}

static bool finish(struct analysis *analysis, enum analysis_level level, GError **error)
{
	run_measure(analysis->parts.run);
	if (level > ANALYSE_PROFILE)
		return explain(analysis, error);
	finish_profile(&analysis->parts);
	return true;
}

struct analysis *analysis_run(struct trace *trace, const struct selection *selection,
			      enum analysis_level level, const struct ranks *ranks, GError **error)
{
	bool is_shared = ranks && level < ANALYSE_TIMELINE && shares_are_possible(trace);

	if (!is_shared && !ranks_lead(ranks))
		return NULL;

	struct analysis *analysis = g_new0(struct analysis, 1);
	struct parts *parts = &analysis->parts;

	analysis->launches = launches_new(trace);
	parts_init(parts, trace, selection, analysis->launches, level);

	bool whole = is_shared
			     ? read_on_ranks(parts, ranks, error)
			     : read_range(parts, (struct process_range){ 0, trace->processes->len },
					  error);
	whole = whole && ranks_lead(ranks) && finish(analysis, level, error);
	if (parts->run->readers)
		stretches_help_leader(parts->run);
	if (!whole)
		g_clear_pointer(&analysis, analysis_free);
	return analysis;
}
