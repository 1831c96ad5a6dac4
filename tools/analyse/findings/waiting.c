/* Findings about threads that wait for each other. */
#include "tools/analyse/findings/finder.h"

#include "tools/analyse/profile/launches.h"
#include "tools/analyse/profile/profile.h"
#include "tools/analyse/waits/locks.h"
#include "tools/analyse/waits/waits.h"

#define BALANCE_ADVICE "Share the work more evenly."

static const struct {
	const char *title, *lateness, *advice;
	const char *imbalance_title; /* Where all meet, uneven work is the fault itself. */
} wait_words[WAIT_KINDS] = {
	[WAIT_LATE_SENDER] = { "Late sender", "sent late",
			       "Send earlier, even out the work before the send, or do other work "
			       "between MPI_Irecv and its wait." },
	[WAIT_LATE_RECEIVER] = { "Late receiver", "began to receive late",
				 "Post the receive earlier with MPI_Irecv, or do other work "
				 "between MPI_Isend and its wait." },
	[WAIT_AT_BARRIER] = { "Wait at barrier", "arrived last",
			      "Even out the work before the barrier, or remove it if nothing needs "
			      "it.",
			      "Load imbalance, with a wait at a barrier" },
	[WAIT_AT_NXN] = { "Wait at N x N, a collective of all ranks", "arrived last",
			  "Even out the work before the collective, call it less often, or use its "
			  "non-blocking form.",
			  "Load imbalance, with a wait at N x N" },
	[WAIT_LATE_BROADCAST] = { "Late broadcast", "is the root and came late",
				  "Shorten what the root does alone, or share it among the "
				  "ranks." },
	[WAIT_EARLY_REDUCE] = { "Early reduce", "was the first to contribute, and came late",
				"Give the root more of the work, or use the non-blocking form." },
	[WAIT_OPENMP_BARRIER] = { "Imbalance at an OpenMP barrier", "arrived last",
				  "Even out the threads' work, as with schedule(dynamic), or add "
				  "nowait where that is safe.",
				  "Load imbalance, with a wait at an OpenMP barrier" },
};

/* Work that one rank or thread had more of than its peers. */
struct excess {
	const struct region *region; /* NULL if no traced function accounts for it. */
	uint64_t own, others;        /* `others` is their mean. */
};

static struct excess excess_of(const struct region *region, struct spread spread)
{
	return (struct excess){ region, spread.most,
				spread.members > 1
					? (spread.sum - spread.most) / (spread.members - 1)
					: 0 };
}

static uint64_t excess_size(struct excess excess)
{
	return excess.own > excess.others ? excess.own - excess.others : 0;
}

static struct excess largest_excess(const struct analysis *analysis, uint32_t cause,
				    bool of_threads)
{
	uint32_t member = of_threads ? cause : analysis_location(analysis, cause)->process->index;
	struct excess largest = { 0 };

	for (guint i = 0; i < analysis->trace->regions->len; i++) {
		const struct region *region = analysis->trace->regions->pdata[i];
		struct spread spread = of_threads ? analysis->profile->regions[i].over_threads
						  : profile_spread(analysis->profile, region);
		bool is_work = region->activity == ACTIVITY_COMPUTE ||
			       region->activity == ACTIVITY_IO ||
			       region->activity == ACTIVITY_SLEEP;

		if (is_work && spread.members && spread.most_member == member &&
		    excess_size(excess_of(region, spread)) > excess_size(largest))
			largest = excess_of(region, spread);
	}
	return largest;
}

/* Whether `thread` is the main thread of a rank that was launched with that of `location`. */
static bool is_peer(const struct analysis *analysis, const struct thread_summary *thread,
		    uint32_t location)
{
	const struct process *process = thread->location->process;
	const uint32_t *launch = analysis->launches->of_process;

	return thread->has_events && thread->location->thread == 0 && process->rank != NO_RANK &&
	       launch[process->index] ==
		       launch[analysis_location(analysis, location)->process->index];
}

/* Totals can be compared only if the threads lack about as much of the run as `cause` does. */
static bool are_comparable(const struct analysis *analysis, uint32_t cause, uint64_t delay,
			   bool of_threads)
{
	const struct thread_summary *late = &analysis->threads[cause];

	for (guint i = 0; analysis->has_gaps && i < analysis->trace->locations->len; i++) {
		const struct thread_summary *thread = &analysis->threads[i];
		bool counts = of_threads ? thread->location->process == late->location->process &&
						   thread_is_working(thread)
					 : is_peer(analysis, thread, cause);

		if (counts && thread->work_spent[ACTIVITY_UNKNOWN] >
				      late->work_spent[ACTIVITY_UNKNOWN] + delay / 2)
			return false;
	}
	return true;
}

static struct excess excess_of_all_work(const struct analysis *analysis, uint32_t cause)
{
	struct excess excess = { 0 };
	uint32_t peers = 0;

	for (guint i = 0; i < analysis->trace->locations->len; i++) {
		const struct thread_summary *thread = &analysis->threads[i];
		uint64_t work = useful_time(thread->work_spent) -
				MIN(thread->counted_polling, thread->work_spent[ACTIVITY_OTHER]);

		if (i == cause) {
			excess.own = work;
		} else if (is_peer(analysis, thread, cause)) {
			excess.others += work;
			peers++;
		}
	}
	excess.others /= MAX(peers, 1);
	return excess;
}

/* The call path on which `region` has the most time of its own. */
static const struct call_node *heaviest_node(const struct calltree *tree,
					     const struct region *region)
{
	const struct call_node *heaviest = NULL;

	for (guint id = 1; id < tree->nodes->len; id++) {
		const struct call_node *node = calltree_node(tree, id);

		if (node->region == region &&
		    (!heaviest || node->totals.exclusive > heaviest->totals.exclusive))
			heaviest = node;
	}
	return heaviest;
}

/* Why `cause` came `delay` late, as a further sentence or "". Sets `region` if one of the
 * program's own is to blame. */
static const char *explain(struct finder *finder, uint32_t cause, uint64_t delay, bool of_threads,
			   const struct region **region)
{
	struct excess excess = largest_excess(finder->analysis, cause, of_threads);

	*region = NULL;
	if (!are_comparable(finder->analysis, cause, delay, of_threads))
		return "";
	if (excess_size(excess) <= delay / 2 && !of_threads)
		excess = excess_of_all_work(finder->analysis, cause);
	if (excess_size(excess) <= delay / 2)
		return "";

	const char *own = finder_time(finder, excess.own),
		   *others = finder_time(finder, excess.others);
	if (!excess.region)
		return finder_keep(finder,
				   g_strdup_printf(" The load is imbalanced: it worked for %s in "
						   "all, the other ranks for %s on average.",
						   own, others));

	const struct call_node *node = heaviest_node(finder->analysis->tree, excess.region);
	const struct call_node *owner = node->is_own_code ? node : node->parent;
	if (owner->is_own_code)
		*region = owner->region;
	g_hash_table_add(finder->blamed, (void *)excess.region);
	return finder_keep(
		finder,
		g_strdup_printf(
			" The load is imbalanced: it spent %s in %s, the others %s on average.",
			own, finder_place(finder, node->place), others));
}

/* A wait may only pass on an earlier one. Returns a further sentence or "". */
static const char *explain_by_waiting(struct finder *finder, const struct wait_pair *effect)
{
	const GPtrArray *pairs = finder->analysis->waits->pairs;
	const struct wait_pair *largest = NULL;

	for (guint i = 0; i < pairs->len; i++) {
		const struct wait_pair *pair = pairs->pdata[i];

		if (pair->location == effect->cause && pair->cause != effect->location &&
		    pair->place != effect->place && (!largest || pair->time > largest->time))
			largest = pair;
	}
	if (!largest || largest->time <= effect->time / 2)
		return "";
	return finder_keep(finder, g_strdup_printf(" It had itself waited %s for %s, in %s.",
						   finder_time(finder, largest->time),
						   finder_thread(finder, largest->cause),
						   finder_place(finder, largest->place)));
}

static const char *describe_waiters(struct finder *finder, const struct wait_site *site)
{
	const char *longest = finder_thread(finder, site->longest_waiter);

	if (site->waiters == 1)
		return longest;
	return finder_keep(
		finder,
		g_strdup_printf("%u %s (%s longest)", site->waiters,
				site->worst->kind == WAIT_OPENMP_BARRIER ? "threads" : "ranks",
				longest));
}

static void add_wait_site(struct finder *finder, const struct wait_site *site)
{
	const struct wait_pair *worst = site->worst;
	const struct region *region;
	const char *why = explain(finder, worst->cause, worst->time,
				  worst->kind == WAIT_OPENMP_BARRIER, &region);
	g_autofree char *part = site->causes == 1
					? g_strdup("")
					: g_strdup_printf("For %.0f%% of that time, ",
							  100.0 * site->cause_time / site->time);
	g_autofree char *from =
		worst->cause_place == worst->place
			? g_strdup("")
			: g_strconcat(", in ", finder_place(finder, worst->cause_place), NULL);
	struct finding finding = {
		.kind = wait_kind_key(worst->kind),
		.title = wait_words[worst->kind].title,
		.advice = wait_words[worst->kind].advice,
		.site = worst->place->site,
		.time = site->time,
		.moment = site->longest,
	};

	if (!*why)
		why = explain_by_waiting(finder, worst);
	if (region && wait_words[worst->kind].imbalance_title) {
		finding.kind = "load_imbalance";
		finding.title = wait_words[worst->kind].imbalance_title;
		finding.site = finder_keep(finder, region_describe(region));
	}
	finder_add(finder, finding, "%s waited %s in %s. %s%s %s%s.%s",
		   describe_waiters(finder, site), finder_times(finder, site->count),
		   finder_place(finder, worst->place), part, finder_thread(finder, worst->cause),
		   wait_words[worst->kind].lateness, from, why);
}

static bool is_working_rank(const struct thread_summary *thread)
{
	return thread->selected && thread->location->process->rank != NO_RANK &&
	       thread->has_events && thread->location->thread == 0;
}

/* Ranks that never meet until the end wait in MPI_Finalize. */
static void find_uneven_finish(struct finder *finder)
{
	const struct analysis *analysis = finder->analysis;
	const struct thread_summary *threads = analysis->threads, *last = NULL;
	struct finding finding = { "load_imbalance", "Load imbalance, with a wait in MPI_Finalize",
				   BALANCE_ADVICE, "MPI_Finalize" };
	const struct region *region;

	for (guint i = 0; i < analysis->trace->locations->len; i++)
		if (is_working_rank(&threads[i]) && (!last || threads[i].work_end > last->work_end))
			last = &threads[i];
	for (guint i = 0; last && i < analysis->trace->locations->len; i++) {
		struct moment idle = { selection_clamp(analysis->selection, threads[i].work_end),
				       selection_clamp(analysis->selection, last->work_end), i };

		if (!is_working_rank(&threads[i]) || threads[i].end < last->work_end ||
		    last->end == last->work_end)
			continue;
		idle.begin += waits_startup_part(analysis->waits, i, last->location->index,
						 idle.end - idle.begin);
		finding.time += idle.end - idle.begin;
		moment_keep_longest(&finding.moment, idle);
	}
	if (!last || !finder_matters(finder, finding.time))
		return;

	uint64_t delay = finding.moment.end - finding.moment.begin;
	const char *why = explain(finder, last->location->index, delay, false, &region);
	if (region)
		finding.site = finder_keep(finder, region_describe(region));
	finder_add(finder, finding, "%s reached MPI_Finalize last, up to %s after the others.%s",
		   finder_thread(finder, last->location->index), finder_time(finder, delay), why);
}

/* Threads that run one function for unequal times, where the slowest holds up the run. */
static void find_uneven_threads(struct finder *finder)
{
	const struct analysis *analysis = finder->analysis;

	for (guint i = 0; !analysis->profile->ranks && i < analysis->trace->regions->len; i++) {
		const struct region *region = analysis->trace->regions->pdata[i];
		struct spread spread = analysis->profile->regions[i].over_threads;
		struct excess excess = excess_of(region, spread);
		uint64_t loss =
			MIN(spread.most * spread.members - spread.sum, analysis->thread_time);

		if ((region->activity != ACTIVITY_COMPUTE && region->activity != ACTIVITY_SLEEP) ||
		    spread.members < 2 || excess.own < 2 * excess.others ||
		    !finder_matters(finder, loss) || g_hash_table_contains(finder->blamed, region))
			continue;

		const struct thread_summary *slowest = &analysis->threads[spread.most_member];
		if (slowest->critical < spread.most / 2 || slowest->location->thread == 0 ||
		    slowest->is_team_worker ||
		    !are_comparable(analysis, spread.most_member, excess_size(excess), true))
			continue;

		const struct place *place = heaviest_node(analysis->tree, region)->place;
		g_hash_table_add(finder->blamed, (void *)region);
		finder_add(finder,
			   (struct finding){
				   "load_imbalance", "Load imbalance among threads", BALANCE_ADVICE,
				   place->site, .time = loss,
				   .moment = { slowest->begin, slowest->end, spread.most_member } },
			   "%s spent %s in %s, the other threads that ran it %s on average.",
			   finder_thread(finder, spread.most_member),
			   finder_time(finder, excess.own), finder_place(finder, place),
			   finder_time(finder, excess.others));
	}
}

static void add_lock(struct finder *finder, const struct lock *lock)
{
	const struct lock_conflict *worst = lock->worst;
	g_autofree char *name = lock_name(lock);
	g_autofree char *holder =
		worst->holder_place
			? g_strdup_printf(" Meanwhile %s held it, having taken it in %s.",
					  finder_thread(finder, worst->holder),
					  worst->holder_place->site)
			: g_strdup("");
	g_autofree char *owner = finder->analysis->trace->processes->len > 1
					 ? g_strconcat(" of ", lock->process->label, NULL)
					 : g_strdup("");

	finder_add(
		finder,
		(struct finding){ "lock_contention", "Contended lock",
				  "Hold the lock for less time, take it less often, or split it.",
				  worst->place->site, .time = lock->waiting,
				  .moment = lock->longest_wait },
		"Threads%s waited %s for %s; mostly in %s.%s", owner,
		finder_times(finder, lock->contended), name, finder_place(finder, worst->place),
		holder);
}

void find_waiting(struct finder *finder)
{
	const struct analysis *analysis = finder->analysis;

	for (guint i = 0; i < analysis->waits->sites->len; i++) {
		const struct wait_site *site =
			&g_array_index(analysis->waits->sites, struct wait_site, i);

		if (finder_matters(finder, site->time))
			add_wait_site(finder, site);
	}
	for (guint i = 0; i < analysis->locks->all->len; i++) {
		const struct lock *lock = analysis->locks->all->pdata[i];

		if (finder_matters(finder, lock->waiting))
			add_lock(finder, lock);
	}
	find_uneven_finish(finder);
	find_uneven_threads(finder);
}
