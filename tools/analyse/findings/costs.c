#include "tools/analyse/findings/costs.h"

#include "tools/analyse/causes/suspects.h"
#include "tools/base/text.h"

#include <string.h>

#define LONG_STARTUP_SHARE 0.25

/* Opening and closing have findings of their own, which name the file. */
static bool is_metadata(const struct place *place)
{
	return place->activity == ACTIVITY_IO &&
	       place->region->role == OTF2_REGION_ROLE_FILE_IO_METADATA &&
	       !strstr(place->region->name, "open") && !strstr(place->region->name, "close");
}

static bool is_communication(const struct place *place)
{
	return place->kind == CALL_PLAIN && place->region->activity == ACTIVITY_MPI &&
	       !g_str_has_prefix(place->region->name, "MPI_File");
}

static bool lacks_waits(const struct results *results)
{
	return results->traffic->lone_receives || results->traffic->backwards ||
	       results->waits->doubtful || collectives_incomplete(results->collectives);
}

/* Time in a call that no wait state accounts for. */
static void judge_call(struct finder *finder, const struct place *place)
{
	const struct call_totals *totals = &place->totals;
	uint64_t time = totals->exclusive - MIN(totals->waiting, totals->exclusive);
	struct finding finding;

	if (!place->region || !finder_is_notable(finder, time) ||
	    g_hash_table_contains(finder->blamed, place))
		return;

	if (place->kind == CALL_MPI_POLL)
		finding = (struct finding){
			"mpi_polling", "Polling",
			"Poll less often, or use a blocking call if there is nothing else to do."
		};
	else if (place->kind == CALL_THREAD_BARRIER && !totals->waiting)
		finding = (struct finding){ "thread_barrier", "Wait at a thread barrier",
					    "Even out the threads' work before the barrier." };
	else if (place->activity == ACTIVITY_SLEEP && finder_is_critical(finder, totals->critical))
		finding = (struct finding){ "sleep", "Sleeping", "", .critical = totals->critical,
					    .class = FINDING_WORK };
	else if (is_metadata(place))
		finding = (struct finding){ "file_metadata", "Time in file metadata",
					    "Look files up less often, or use fewer of them." };
	else if (is_communication(place) &&
		 (place_hides_waiting(place) || lacks_waits(finder->results) ||
		  finder->run->is_attached))
		finding = (struct finding){ "mpi_time",
					    "Time inside MPI, or waiting for an unknown cause",
					    "The report cannot tell how much of this was waiting "
					    "for other ranks. Compare the ranks' work before it." };
	else if (is_communication(place))
		finding = (struct finding){ "mpi_time", "Time inside MPI",
					    "Use fewer or smaller transfers, or overlap them with "
					    "work. Ranks that share a core also show up here." };
	else
		return;

	finding.site = place->site;
	finding.time = time;
	if (!totals->calls) {
		finder_add(finder, finding, "%s took %s.", finder_place(finder, place),
			   finder_time(finder, time));
		return;
	}
	finder_add(finder, finding, "%s ran %s, for %s%s%s.", finder_place(finder, place),
		   finder_times(finder, totals->calls),
		   finder_time(finder, time / MAX(totals->calls, 1)),
		   totals->calls > 1 ? " each" : "",
		   totals->waiting ? " beyond its waits for other ranks" : "");
}

static const struct region *most_counted(const struct results *results)
{
	const struct run *run = results->run;
	const struct region_profile *profiles = results->profile->regions;
	guint most = 0;

	for (guint i = 0; i < run->trace->regions->len; i++)
		if (profiles[i].counted_calls > profiles[most].counted_calls)
			most = i;
	return profiles[most].counted_calls ? run->trace->regions->pdata[most] : NULL;
}

/* `format` takes `name`. Time that may be in calls without events is not called work. */
static void add_hot_spot(struct finder *finder, const char *site, uint64_t time, const char *advice,
			 const char *format, const char *name)
{
	const struct region *counted = most_counted(finder->results);
	struct finding finding = { "hot_spot", "Most of the work", advice,
				   site,       .time = time,       .class = FINDING_WORK };
	g_autofree char *text = g_strdup_printf(format, name);
	uint64_t polling = 0;

	for (guint i = 0; i < finder->run->trace->locations->len; i++)
		if (thread_is_working(&finder->run->threads[i]))
			polling += finder->run->threads[i].counted_polling;
	if (finder->run->hidden_activities || polling > time / 2) {
		finding.kind = "other_time";
		finding.title = "Own code, or calls that have no events";
		finding.advice = finder->run->hidden_activities
					 ? "To tell them apart, record without --only and --skip."
					 : "To tell them apart, record with --throttle=off.";
		finder_add(finder, finding,
			   "The most time outside recorded calls is in or before %s.", name);
	} else if (counted) {
		finder_add(finder, finding,
			   "%s That includes any calls there that were only counted, such as those "
			   "of %s.",
			   text, counted->name);
	} else {
		finder_add(finder, finding, "%s", text);
	}
}

/* For a library's function: the user's own that has most of its time beneath it, or NULL. */
static const struct region *own_caller_of(const struct run *run, const struct region *function)
{
	const struct call_node *largest = NULL;

	for (guint id = 1; id < run->tree->nodes->len; id++) {
		const struct call_node *node = calltree_node(run->tree, id);

		if (node->region == function &&
		    (!largest || node->totals.exclusive > largest->totals.exclusive))
			largest = node;
	}

	const struct call_node *own = largest ? suspects_function_of(largest) : NULL;
	return own && own->region != function && *own->region->file ? own->region : NULL;
}

static bool find_hot_function(struct finder *finder)
{
	const struct run *run = finder->run;
	const struct region *hottest = NULL;
	uint64_t most = 0;

	for (guint i = 0; i < run->trace->regions->len; i++) {
		const struct region *region = run->trace->regions->pdata[i];

		if (region->activity == ACTIVITY_COMPUTE && region != run->trace->preempted &&
		    *region->name != '[' && finder->results->profile->regions[i].exclusive > most) {
			hottest = region;
			most = finder->results->profile->regions[i].exclusive;
		}
	}
	if (!hottest || !finder_is_notable(finder, most))
		return false;

	const char *site = finder_keep(finder, region_describe(hottest));
	const struct region *caller = own_caller_of(run, hottest);
	const char *name = finder_function(finder, hottest);

	add_hot_spot(finder, site, most, "",
		     "%s has the most time of its own among the program's functions.",
		     caller ? finder_say(finder, "%s, beneath %s,", name,
					 finder_function(finder, caller))
			    : name);
	return true;
}

/* Without functions in the trace, a stretch of the program's code is known by the call after it. */
static void find_hot_stretch(struct finder *finder)
{
	const GPtrArray *places = finder->run->tree->places;
	const struct place *hottest = places->pdata[0];

	for (guint i = 0; i < places->len; i++) {
		const struct place *place = places->pdata[i];

		if (place->totals.critical_before > hottest->totals.critical_before)
			hottest = place;
	}
	if (!hottest->region || !finder_is_notable(finder, hottest->totals.before))
		return;
	add_hot_spot(
		finder, hottest->site, hottest->totals.before,
		finder->run->trace->sample_period
			? ""
			: "To see inside it, record with samples, as tracerun does by default.",
		"The largest part of the critical path is the program's own code before %s.",
		finder_place(finder, hottest));
}

static void find_startup(struct finder *finder)
{
	const struct run *run = finder->run;
	uint64_t time = finder->results->waits->startup, loading = 0;

	for (guint i = 0; i < run->tree->places->len; i++) {
		const struct place *place = run->tree->places->pdata[i];

		if (place->kind == CALL_MPI_INIT)
			time += place->totals.exclusive;
		else if (place->kind == CALL_CONSTRUCTORS)
			loading += place->totals.exclusive;
	}
	if (run_share(run, time + loading) < LONG_STARTUP_SHARE)
		return;

	uint32_t ranks = MAX(run->ranks, 1);
	g_autofree char *before =
		loading > time / 10 ? g_strdup_printf(", after %s in its libraries' constructors",
						      finder_time(finder, loading / ranks))
				    : g_strdup("");
	finder_add(finder,
		   (struct finding){ "mpi_startup", "MPI start-up",
				     "A longer run would spend a smaller share here.", "MPI_Init",
				     .time = time + loading, .class = FINDING_WORK },
		   "Each rank spent about %s starting MPI%s.", finder_time(finder, time / ranks),
		   before);
}

static void find_noise(struct finder *finder)
{
	const struct run *run = finder->run;
	const struct thread_summary *worst = NULL;
	uint64_t time = 0;

	for (guint i = 0; i < run->trace->locations->len; i++) {
		const struct thread_summary *thread = &run->threads[i];

		if (!thread->selected || thread->is_helper)
			continue;
		time += system_noise(thread);
		if (!worst || system_noise(thread) > system_noise(worst))
			worst = thread;
	}
	if (!time || !finder_is_notable(finder, time))
		return;

	const char *rival = system_main_rival(finder->results->system, worst->location->process);
	finder_add(
		finder,
		(struct finding){ "os_noise", "Operating-system noise",
				  "Give each thread a core of its own, and keep other work off it.",
				  "the operating system", .time = time },
		"Threads were kept from running, %s longest: for %s%s%s.",
		finder_thread(finder, worst->location->index),
		finder_time(finder, system_noise(worst)), rival ? ", mostly by " : "", rival ?: "");
}

void find_costs(struct finder *finder)
{
	const struct run *run = finder->run;

	for (guint i = 0; i < run->tree->places->len; i++)
		judge_call(finder, run->tree->places->pdata[i]);
	if (!find_hot_function(finder))
		find_hot_stretch(finder);
	find_startup(finder);
	find_noise(finder);
}
