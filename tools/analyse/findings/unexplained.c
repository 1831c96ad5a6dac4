#include "tools/analyse/findings/unexplained.h"

/* A pool's threads wait for news or for data as a matter of course, so those kinds are left out. */
static void judge_site(struct finder *finder, const struct wait_site *site)
{
	const struct wait_pair *worst = site->worst;
	uint64_t explained = finder->explained[worst->place->index];

	if (worst->kind > WAIT_THREAD_BARRIER || explained > site->time / 2 ||
	    g_hash_table_contains(finder->blamed, worst->place) ||
	    !finder_is_notable(finder, site->time - explained))
		return;
	finder_add(finder,
		   (struct finding){ wait_kind_key(worst->kind), wait_kind_title(worst->kind),
				     "Wait less often, or do other work meanwhile.",
				     worst->place->site, .time = site->time - explained,
				     .moment = worst->longest,
				     .moment_cause = run_location(finder->run, worst->cause) },
		   "%s waited %s, mostly for %s. No one function's work accounts for that.",
		   finder_place(finder, worst->place), finder_times(finder, site->count),
		   finder_thread(finder, worst->cause));
}

static void judge_lock(struct finder *finder, const struct lock *lock)
{
	if (!lock->worst || !finder_is_notable(finder, lock->waiting) ||
	    g_hash_table_contains(finder->blamed, lock))
		return;
	finder_add(finder,
		   (struct finding){ wait_kind_key(WAIT_LOCK), wait_kind_title(WAIT_LOCK), "",
				     lock->worst->place->site, .time = lock->waiting,
				     .class = FINDING_WORK, .moment = lock->longest_wait },
		   "Threads waited %s for %s, but the run would end no sooner without that.",
		   finder_times(finder, lock->contended),
		   finder_site(finder, finder_keep(finder, lock_name(lock))));
}

static bool awaits_the_outside(const struct place *place)
{
	return place->activity == ACTIVITY_SYNC && place_hides_waiting(place);
}

static void judge_place(struct finder *finder, const struct place *place)
{
	if (!awaits_the_outside(place) || !finder_is_critical(finder, place->totals.critical) ||
	    g_hash_table_contains(finder->blamed, place))
		return;
	finder_add(
		finder,
		(struct finding){ "outside_wait", "Wait for something outside the trace",
				  "It may be a time limit, input, or a program that is not traced.",
				  place->site, .time = place->totals.critical,
				  .critical = place->totals.critical },
		"%s kept the run waiting, and the trace does not show what for.",
		finder_place(finder, place));
}

void find_unexplained_waits(struct finder *finder)
{
	const struct results *results = finder->results;

	for (guint i = 0; i < results->waits->sites->len; i++)
		judge_site(finder, &g_array_index(results->waits->sites, struct wait_site, i));
	for (guint i = 0; i < results->locks->all->len; i++)
		judge_lock(finder, results->locks->all->pdata[i]);
	for (guint i = 0; i < finder->run->tree->places->len; i++)
		judge_place(finder, finder->run->tree->places->pdata[i]);
}
