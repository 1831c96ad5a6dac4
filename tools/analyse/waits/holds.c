#include "tools/analyse/waits/holds.h"

enum {
	REMEMBERED_HOLDS = 16,
	/* With no holder in the trace, an acquisition that took this many ns was contended. */
	SLOW_ACQUISITION = 10000,
	/* A condition wait that goes on for longer after a release of its mutex was not for that.
	 */
	SLOWEST_WAKE_UP = 1000000,
};

static uint64_t length_of(const struct hold *hold)
{
	return hold->released - hold->key.major;
}

/* Whether `earlier` was in the way of `hold`. Readers that share a lock are not. */
static bool obstructs(const struct hold *earlier, const struct hold *hold)
{
	return earlier->location != hold->location && earlier->released > hold->requested &&
	       earlier->released <= hold->key.major;
}

/* The hold that filled most of the wait for `hold`, or NULL. */
static const struct hold *find_culprit(const GArray *recent, const struct hold *hold)
{
	const struct hold *culprit = NULL;
	uint64_t most = 0;

	for (guint i = 0; i < recent->len; i++) {
		const struct hold *earlier = &g_array_index(recent, struct hold, i);
		uint64_t overlap = earlier->released - MAX(earlier->key.major, hold->requested);

		if (obstructs(earlier, hold) && overlap >= most) {
			culprit = earlier;
			most = overlap;
		}
	}
	return culprit;
}

static void remember(GArray *recent, const struct hold *hold)
{
	while (recent->len &&
	       length_of(&g_array_index(recent, struct hold, recent->len - 1)) <= length_of(hold))
		g_array_set_size(recent, recent->len - 1);
	if (recent->len == REMEMBERED_HOLDS)
		g_array_remove_index(recent, 0);
	g_array_append_vals(recent, hold, 1);
}

static struct lock_conflict *conflict_of(struct locks *locks, const struct hold *hold,
					 const struct hold *culprit)
{
	const struct calltree *tree = locks->run->tree;
	struct lock_conflict wanted = { hold->state->lock, calltree_node(tree, hold->node)->place };

	if (culprit) {
		wanted.holder_place = calltree_node(tree, culprit->node)->place;
		wanted.holder = culprit->location;
	}

	struct lock_conflict *conflict = g_hash_table_lookup(locks->conflict_set, &wanted);
	if (!conflict) {
		conflict = g_memdup(&wanted, sizeof(wanted));
		g_ptr_array_add(locks->conflicts, conflict);
		g_hash_table_add(locks->conflict_set, conflict);
	}
	return conflict;
}

static void charge(struct locks *locks, const struct hold *hold, const struct hold *culprit)
{
	struct run *run = locks->run;
	struct thread_summary *thread = &run->threads[hold->location];
	struct lock *lock = hold->state->lock;
	struct moment moment = { selection_clamp(run->selection, hold->requested),
				 selection_clamp(run->selection, hold->key.major), hold->location };
	uint64_t time = moment.end - moment.begin;

	if (!time || !thread->selected)
		return;

	struct lock_conflict *conflict = conflict_of(locks, hold, culprit);
	conflict->count++;
	conflict->time += time;
	if (!lock->worst || conflict->time > lock->worst->time)
		lock->worst = conflict;
	lock->contended++;
	lock->waiting += time;
	moment_keep_longest(&lock->longest_wait, moment);
	thread->waiting += time;
	calltree_node(run->tree, hold->node)->totals.waiting += time;
}

static bool was_slow(const struct hold *hold)
{
	return hold->key.major - hold->requested >= SLOW_ACQUISITION;
}

/* A robust mutex passes on as its holder dies, which may be well before that process is reaped. */
static void end_abandoned_hold(struct locks *locks, struct hold *earlier, const struct hold *hold)
{
	const struct region *call = calltree_node(locks->run->tree, hold->node)->place->region;
	struct lock *lock = hold->state->lock;

	if (!earlier->abandoned || earlier->released <= hold->key.major || !call ||
	    !g_str_has_prefix(call->name, "pthread_mutex_"))
		return;
	lock->holding -= hold_selected_length(locks, earlier);
	earlier->released =
		was_slow(hold) ? hold->key.major : MAX(earlier->key.major, hold->requested);
	lock->holding += hold_selected_length(locks, earlier);
}

/* Each process numbers its own acquisitions of a shared lock, so there a gap shows nothing. A call
 * that found it free was slow for another reason, such as being preempted. */
static bool may_lack_holder(const struct hold *previous, const struct hold *hold)
{
	if (!hold->state->process)
		return hold->state->lock->has_counted_holds && !hold->found_free;
	return hold->key.minor > previous->key.minor + 1;
}

/* `previous` is the hold before it, if that was in its way. The time that the lock takes to pass
 * from one to the next would go with the contention, so it is a dependency too. */
static void depend(struct locks *locks, const struct hold *hold, const struct hold *previous,
		   bool is_condition_wait)
{
	struct wait wait = { is_condition_wait ? WAIT_CONDITION : WAIT_LOCK,
			     { hold->requested, previous ? previous->released : 0, hold->location },
			     hold->node,
			     previous ? previous->location : 0 };

	if (is_condition_wait) {
		if (previous && hold->key.major - previous->released <= SLOWEST_WAKE_UP)
			dependencies_add(locks->dependencies, &wait);
		return;
	}
	dependencies_add_lock(locks->dependencies, &wait, hold->state->lock);
	wait.moment.end = hold->key.major;
	wait.cause = hold->location;
	dependencies_add_lock(locks->dependencies, &wait, hold->state->lock);
}

void holds_judge(struct locks *locks, const struct hold *hold)
{
	struct run *run = locks->run;
	struct lock_state *state = hold->state;

	if (!state->recent)
		state->recent = g_array_new(FALSE, FALSE, sizeof(*hold));

	GArray *recent = state->recent;
	if (recent->len)
		end_abandoned_hold(locks, &g_array_index(recent, struct hold, recent->len - 1),
				   hold);

	struct hold previous = recent->len ? g_array_index(recent, struct hold, recent->len - 1)
					   : (struct hold){ 0 };
	const struct hold *culprit = find_culprit(recent, hold);
	bool is_condition_wait =
		calltree_node(run->tree, hold->node)->place->kind == CALL_CONDITION_WAIT;
	if (culprit || (may_lack_holder(&previous, hold) && was_slow(hold))) {
		depend(locks, hold, obstructs(&previous, hold) ? &previous : NULL,
		       is_condition_wait);
		if (!is_condition_wait)
			charge(locks, hold, culprit);
	}
	remember(recent, hold);
}
