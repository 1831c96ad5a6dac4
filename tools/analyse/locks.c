#include "tools/analyse/locks.h"

#include "tools/analyse/critical_path.h"
#include "tools/common/sorter.h"

enum {
	REMEMBERED_HOLDS = 16,
	/* With no holder in the trace, an acquisition that took this many ns was contended. */
	SLOW_ACQUISITION = 10000
};

struct hold {
	struct sort_key key; /* When it was acquired, and its order. */
	uint64_t requested, released;
	struct lock *lock;
	uint32_t location, node;
};

struct lock_state {
	uint64_t first_used;
	/* While reading: the hold of the thread being read, and how deeply it is nested. */
	struct hold open;
	uint32_t nesting;
	/* While finishing: the latest holds, each shorter than the one before it. */
	GArray *recent;
};

static guint hash_lock(const void *key)
{
	const struct lock *lock = key;

	return lock->process->index * 65599 + lock->id;
}

static gboolean same_lock(const void *left, const void *right)
{
	const struct lock *a = left, *b = right;

	return a->process == b->process && a->id == b->id && a->paradigm == b->paradigm;
}

static guint hash_conflict(const void *key)
{
	const struct lock_conflict *conflict = key;

	return (hash_lock(conflict->lock) * 31 + conflict->place->index) * 65599 + conflict->holder;
}

static gboolean same_conflict(const void *left, const void *right)
{
	const struct lock_conflict *a = left, *b = right;

	return a->lock == b->lock && a->place == b->place && a->holder == b->holder &&
	       a->holder_place == b->holder_place;
}

static void free_lock(void *data)
{
	struct lock *lock = data;

	g_clear_pointer(&lock->state->recent, g_array_unref);
	g_free(lock->state);
	g_free(lock);
}

struct locks *locks_new(struct analysis *analysis)
{
	struct locks *locks = g_new0(struct locks, 1);

	locks->analysis = analysis;
	locks->all = g_ptr_array_new_with_free_func(free_lock);
	locks->conflicts = g_ptr_array_new_with_free_func(g_free);
	locks->lock_set = g_hash_table_new(hash_lock, same_lock);
	locks->conflict_set = g_hash_table_new(hash_conflict, same_conflict);
	locks->holds = sorter_new(sizeof(struct hold));
	return locks;
}

void locks_free(struct locks *locks)
{
	sorter_free(locks->holds);
	g_hash_table_unref(locks->lock_set);
	g_hash_table_unref(locks->conflict_set);
	g_ptr_array_unref(locks->conflicts);
	g_ptr_array_unref(locks->all);
	g_free(locks);
}

char *lock_name(const struct lock *lock)
{
	const char *symbol =
		g_hash_table_lookup(lock->process->lock_names, GUINT_TO_POINTER(lock->id));

	if (symbol)
		return g_strdup(symbol);
	return g_strdup_printf("lock %u, first used in %s", lock->id, lock->first_use->site);
}

/* ---- Collecting */

static void close_hold(struct locks *locks, struct lock *lock, uint64_t time)
{
	struct hold *hold = &lock->state->open;

	hold->released = time;
	lock->state->nesting = 0;
	if (locks->analysis->threads[hold->location].selected)
		lock->holding +=
			selection_overlap(locks->analysis->selection, hold->key.major, time);
	if (lock->process->locations->len > 1)
		sorter_add(locks->holds, hold);
}

/* For a lock that a thread read earlier never released. */
static void close_abandoned_hold(struct locks *locks, struct lock *lock)
{
	if (lock->state->nesting)
		close_hold(locks, lock, locks->analysis->threads[lock->state->open.location].end);
}

static void acquire(struct locks *locks, struct lock *lock, const struct event *event)
{
	struct analysis *analysis = locks->analysis;
	struct lock_state *state = lock->state;
	const struct call_node *node = analysis_node(analysis, event);

	if (event->time < state->first_used) {
		state->first_used = event->time;
		lock->first_use = node->place;
	}
	lock->acquisitions += analysis->threads[event->location->index].selected &&
			      selection_covers(analysis->selection, event->time);
	if (state->nesting && state->open.key.minor != event->lock.order)
		close_hold(locks, lock, event->time);
	if (state->nesting++)
		return;
	state->open = (struct hold){
		.key = { event->time, event->lock.order },
		.requested = node->activity == ACTIVITY_SYNC ? event->frame->entered : event->time,
		.lock = lock,
		.location = event->location->index,
		.node = node->id,
	};
}

/* They have no times, so --from and --to cannot place them. */
static uint64_t counted_acquisitions(const struct analysis *analysis, const struct event *event)
{
	GHashTable *counts = event->location->process->counted_acquisitions;

	if (!analysis->threads[event->location->index].selected || analysis->selection->from ||
	    analysis->selection->to != UINT64_MAX)
		return 0;
	return GPOINTER_TO_SIZE(g_hash_table_lookup(counts, GUINT_TO_POINTER(event->lock.id)));
}

void locks_add(struct locks *locks, const struct event *event)
{
	if (event->kind != EVENT_LOCK_ACQUIRE && event->kind != EVENT_LOCK_RELEASE)
		return;

	struct lock wanted = { event->location->process, event->lock.paradigm, event->lock.id };
	struct lock *lock = g_hash_table_lookup(locks->lock_set, &wanted);
	if (!lock) {
		wanted.first_use = analysis_node(locks->analysis, event)->place;
		wanted.acquisitions = counted_acquisitions(locks->analysis, event);
		wanted.state = g_new0(struct lock_state, 1);
		wanted.state->first_used = event->time;
		lock = g_memdup2(&wanted, sizeof(wanted));
		g_ptr_array_add(locks->all, lock);
		g_hash_table_add(locks->lock_set, lock);
	}

	if (lock->state->open.location != event->location->index)
		close_abandoned_hold(locks, lock);
	if (event->kind == EVENT_LOCK_ACQUIRE)
		acquire(locks, lock, event);
	else if (lock->state->nesting && --lock->state->nesting == 0)
		close_hold(locks, lock, event->time);
}

/* ---- Blame */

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
	const struct calltree *tree = locks->analysis->tree;
	struct lock_conflict wanted = { hold->lock, calltree_node(tree, hold->node)->place };

	if (culprit) {
		wanted.holder_place = calltree_node(tree, culprit->node)->place;
		wanted.holder = culprit->location;
	}

	struct lock_conflict *conflict = g_hash_table_lookup(locks->conflict_set, &wanted);
	if (!conflict) {
		conflict = g_memdup2(&wanted, sizeof(wanted));
		g_ptr_array_add(locks->conflicts, conflict);
		g_hash_table_add(locks->conflict_set, conflict);
	}
	return conflict;
}

static void charge(struct locks *locks, const struct hold *hold, const struct hold *culprit)
{
	struct analysis *analysis = locks->analysis;
	struct thread_summary *thread = &analysis->threads[hold->location];
	struct lock *lock = hold->lock;
	struct moment moment = { selection_clamp(analysis->selection, hold->requested),
				 selection_clamp(analysis->selection, hold->key.major),
				 hold->location };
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
	calltree_node(analysis->tree, hold->node)->totals.waiting += time;
}

static void judge(struct locks *locks, const struct hold *hold)
{
	struct analysis *analysis = locks->analysis;
	struct lock_state *state = hold->lock->state;

	if (!state->recent)
		state->recent = g_array_new(FALSE, FALSE, sizeof(*hold));

	GArray *recent = state->recent;
	struct hold previous = recent->len ? g_array_index(recent, struct hold, recent->len - 1)
					   : (struct hold){ 0 };
	if (obstructs(&previous, hold))
		critical_path_depend(analysis->critical_path, hold->location, previous.released,
				     previous.location, previous.released);

	const struct hold *culprit = find_culprit(recent, hold);
	bool holder_is_missing = hold->key.minor > previous.key.minor + 1 &&
				 hold->key.major - hold->requested >= SLOW_ACQUISITION;
	if ((culprit || holder_is_missing) &&
	    calltree_node(analysis->tree, hold->node)->place->kind != CALL_CONDITION_WAIT)
		charge(locks, hold, culprit);
	remember(recent, hold);
}

bool locks_finish(struct locks *locks, GError **error)
{
	for (guint i = 0; i < locks->all->len; i++)
		close_abandoned_hold(locks, locks->all->pdata[i]);
	for (const struct hold *hold; (hold = sorter_next(locks->holds));)
		judge(locks, hold);
	return sorter_check(locks->holds, error);
}
