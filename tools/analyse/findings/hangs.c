/* Findings about calls that never returned. A killed thread's trace may stop where it entered the
 * call, so these count however short they look. */
#include "tools/analyse/findings/finder.h"

#include "tools/analyse/findings/gaps.h"
#include "tools/analyse/profile/profile.h"

/* The threads that ended at one place. */
struct stuck {
	uint64_t time;
	uint32_t threads;
	struct moment longest;
};

static bool may_hang(const struct place *place)
{
	return place->kind == CALL_LOCK ||
	       (place->activity == ACTIVITY_MPI && !g_str_equal(place->region->name, "MPI_Abort"));
}

/* Whether no working thread that lived to the end was doing anything but wait. */
static bool all_were_waiting(const struct analysis *analysis)
{
	const GArray *calls = analysis->gaps->unfinished;
	uint32_t waiting = 0;

	for (guint i = 0; i < calls->len; i++) {
		const struct unfinished_call *call =
			&g_array_index(calls, struct unfinished_call, i);

		if (analysis->threads[call->moment.location].is_helper)
			continue;
		if (call->place->activity != ACTIVITY_MPI && call->place->activity != ACTIVITY_SYNC)
			return false;
		waiting += analysis_location(analysis, call->moment.location)->thread == 0;
	}
	/* A main thread that ended outside any call was at work. */
	return waiting >= MAX(analysis->profile->ranks, 1);
}

static void add_stuck(struct finder *finder, const struct place *place, const struct stuck *stuck,
		      bool is_hang)
{
	g_autofree char *others = stuck->threads > 1
					  ? g_strdup_printf(" and %u more were", stuck->threads - 1)
					  : g_strdup(" was");
	struct finding finding = {
		.kind = "unfinished_call",
		.title = is_hang ? "Every thread was waiting at the end"
				 : "Call that never returned",
		.advice = "If the job hung, look for the call that should have answered this one.",
		.site = place->site,
		.time = stuck->time,
		.class = is_hang ? FINDING_HANG : FINDING_LOSS,
		.moment = stuck->longest,
	};

	g_hash_table_add(finder->blamed, (void *)place->region);
	finder_add(finder, finding, "When the trace ended, %s%s still in %s.",
		   finder_thread(finder, stuck->longest.location), others,
		   finder_place(finder, place));
}

void find_hangs(struct finder *finder)
{
	const struct analysis *analysis = finder->analysis;
	const GArray *calls = analysis->gaps->unfinished;
	g_autofree struct stuck *by_place = g_new0(struct stuck, analysis->tree->places->len);
	bool is_hang = all_were_waiting(analysis);

	for (guint i = 0; i < calls->len; i++) {
		const struct unfinished_call *call =
			&g_array_index(calls, struct unfinished_call, i);
		struct stuck *stuck = &by_place[call->place->index];

		if (analysis->threads[call->moment.location].is_helper || !may_hang(call->place))
			continue;
		if (stuck->threads++ == 0)
			stuck->longest = call->moment;
		stuck->time += call->moment.end - call->moment.begin;
		moment_keep_longest(&stuck->longest, call->moment);
	}
	for (guint i = 0; i < analysis->tree->places->len; i++)
		if (by_place[i].threads)
			add_stuck(finder, analysis->tree->places->pdata[i], &by_place[i], is_hang);
}
