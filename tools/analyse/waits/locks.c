#include "tools/analyse/waits/locks.h"

#include "tools/base/sorter.h"

enum {
	REMEMBERED_HOLDS = 16,
	/* With no holder in the trace, an acquisition that took this many ns was contended. */
	SLOW_ACQUISITION = 10000,
	/* A condition wait that goes on for longer after a release of its mutex was not for that.
	 */
	SLOWEST_WAKE_UP = 1000000,
	MOST_HELD = 64,
};

struct hold {
	struct sort_key key; /* When it was acquired, and its order. */
	uint64_t requested, released;
	struct lock_state *state;
	uint32_t location, node;
	bool abandoned; /* It has no release, so it is taken to last as long as its thread. */
};

/* What can be held by one thread at a time. */
struct lock_state {
	const struct process *process; /* NULL if `id` is that of a shared lock. */
	OTF2_Paradigm paradigm;
	uint64_t id;
	struct lock *lock;
	/* While reading: the hold of the thread being read, and how deeply it is nested. */
	struct hold open;
	uint32_t nesting;
	struct hold last_abandoned;
	/* While finishing: the latest holds, each shorter than the one before it. */
	GArray *recent;
};

static guint hash_state(const void *key)
{
	const struct lock_state *state = key;

	return (state->process ? state->process->index : 0) * 65599 + state->id;
}

static gboolean same_state(const void *left, const void *right)
{
	const struct lock_state *a = left, *b = right;

	return a->process == b->process && a->id == b->id && a->paradigm == b->paradigm;
}

static guint hash_conflict(const void *key)
{
	const struct lock_conflict *conflict = key;

	return (g_direct_hash(conflict->lock) * 31 + conflict->place->index) * 65599 +
	       conflict->holder;
}

static gboolean same_conflict(const void *left, const void *right)
{
	const struct lock_conflict *a = left, *b = right;

	return a->lock == b->lock && a->place == b->place && a->holder == b->holder &&
	       a->holder_place == b->holder_place;
}

static void free_state(void *data)
{
	struct lock_state *state = data;

	g_clear_pointer(&state->recent, g_array_unref);
	g_free(state);
}

struct locks *locks_new(struct run *run, struct dependencies *dependencies)
{
	struct locks *locks = g_new0(struct locks, 1);

	locks->run = run;
	locks->dependencies = dependencies;
	locks->held = g_ptr_array_new();
	locks->all = g_ptr_array_new_with_free_func(g_free);
	locks->conflicts = g_ptr_array_new_with_free_func(g_free);
	locks->states = g_hash_table_new_full(hash_state, same_state, free_state, NULL);
	locks->conflict_set = g_hash_table_new(hash_conflict, same_conflict);
	locks->holds = sorter_new(sizeof(struct hold));
	return locks;
}

void locks_free(struct locks *locks)
{
	sorter_free(locks->holds);
	g_hash_table_unref(locks->states);
	g_hash_table_unref(locks->conflict_set);
	g_ptr_array_unref(locks->conflicts);
	g_ptr_array_unref(locks->all);
	g_ptr_array_unref(locks->held);
	g_free(locks);
}

char *lock_name(const struct lock *lock)
{
	const char *symbol =
		g_hash_table_lookup(lock->process->lock_names, GUINT_TO_POINTER(lock->id));
	g_autofree char *name =
		symbol ? g_strdup(symbol)
		       : g_strdup_printf("%slock %u", lock->is_shared ? "shared " : "", lock->id);

	if (!lock->first_use || (symbol && !lock->is_group))
		return g_steal_pointer(&name);
	return g_strdup_printf("%s, first used in %s", name, lock->first_use->site);
}

/* ---- Collecting */

static uint64_t number_in(GHashTable *table, uint32_t id)
{
	return GPOINTER_TO_SIZE(g_hash_table_lookup(table, GUINT_TO_POINTER(id)));
}

static struct lock_state key_of(const struct process *process, OTF2_Paradigm paradigm, uint32_t id)
{
	uint64_t shared = number_in(process->shared_locks, id);

	return (struct lock_state){ shared ? NULL : process, paradigm, shared ?: id };
}

/* Finds or makes it, and a struct lock for it unless `lock` gives that. */
static struct lock_state *add_state(struct locks *locks, const struct process *process,
				    OTF2_Paradigm paradigm, uint32_t id, struct lock *lock)
{
	struct lock_state wanted = key_of(process, paradigm, id);
	struct lock_state *state = g_hash_table_lookup(locks->states, &wanted);

	if (!state) {
		state = g_memdup2(&wanted, sizeof(wanted));
		g_hash_table_add(locks->states, state);
		state->lock = lock;
	}
	if (!state->lock) {
		state->lock = g_new(struct lock, 1);
		*state->lock = (struct lock){ process, id, .first_used = UINT64_MAX };
		g_ptr_array_add(locks->all, state->lock);
	}
	state->lock->is_shared |= state->lock->process != process;
	return state;
}

static struct lock_state *state_of(struct locks *locks, const struct process *process,
				   OTF2_Paradigm paradigm, uint32_t id)
{
	uint32_t first = (uint32_t)number_in(process->lock_groups, id);
	struct lock *group = first ? add_state(locks, process, paradigm, first, NULL)->lock : NULL;

	if (group)
		group->is_group = true;
	return add_state(locks, process, paradigm, id, group);
}

static uint64_t selected_length(const struct locks *locks, const struct hold *hold)
{
	if (!locks->run->threads[hold->location].selected)
		return 0;
	return selection_overlap(locks->run->selection, hold->key.major, hold->released);
}

static void close_hold(struct locks *locks, struct lock_state *state, uint64_t time)
{
	state->open.released = time;
	state->nesting = 0;
	g_ptr_array_remove(locks->held, state);
	state->lock->holding += selected_length(locks, &state->open);
	if (!state->process || state->process->locations->len > 1)
		sorter_add(locks->holds, &state->open);
}

/* For a lock that a thread read earlier never released. */
static void close_abandoned_hold(struct locks *locks, struct lock_state *state)
{
	if (!state->nesting)
		return;
	state->open.abandoned = true;
	if (state->open.key.major >= state->last_abandoned.key.major)
		state->last_abandoned = state->open;
	close_hold(locks, state, locks->run->threads[state->open.location].end);
}

static void acquire(struct locks *locks, struct lock_state *state, const struct event *event)
{
	struct run *run = locks->run;
	struct lock *lock = state->lock;
	const struct call_node *node = run_node(run, event);

	if (event->time < lock->first_used) {
		lock->first_used = event->time;
		lock->first_use = node->place;
	}
	lock->acquisitions += run->threads[event->location->index].selected &&
			      selection_covers(run->selection, event->time);
	if (state->nesting && state->open.key.minor != event->lock.order)
		close_hold(locks, state, event->time);
	if (state->nesting++)
		return;
	if (locks->held->len == MOST_HELD)
		g_ptr_array_remove_index(locks->held, 0);
	g_ptr_array_add(locks->held, state);
	state->open = (struct hold){
		.key = { event->time, event->lock.order },
		.requested = node->activity == ACTIVITY_SYNC ? event->frame->entered : event->time,
		.state = state,
		.location = event->location->index,
		.node = node->id,
	};
}

void locks_add(struct locks *locks, const struct event *event)
{
	if (event->kind != EVENT_LOCK_ACQUIRE && event->kind != EVENT_LOCK_RELEASE)
		return;

	struct lock_state *state =
		state_of(locks, event->location->process, event->lock.paradigm, event->lock.id);
	if (state->open.location != event->location->index)
		close_abandoned_hold(locks, state);
	if (event->kind == EVENT_LOCK_ACQUIRE)
		acquire(locks, state, event);
	else if (state->nesting && --state->nesting == 0)
		close_hold(locks, state, event->time);
}

const struct lock *locks_innermost(const struct locks *locks, const struct location *thread)
{
	const struct lock_state *state =
		locks->held->len ? locks->held->pdata[locks->held->len - 1] : NULL;

	return state && state->open.location == thread->index ? state->lock : NULL;
}

struct lock_holder locks_last_holder(const struct locks *locks, const struct process *process,
				     uint32_t id)
{
	struct lock_state wanted = key_of(process, OTF2_PARADIGM_PTHREAD, id);
	const struct lock_state *state = g_hash_table_lookup(locks->states, &wanted);

	if (!state || !state->last_abandoned.abandoned)
		return (struct lock_holder){ state ? state->lock : NULL };
	return (struct lock_holder){
		state->lock, calltree_node(locks->run->tree, state->last_abandoned.node)->place,
		state->last_abandoned.location
	};
}

/* Counted acquisitions have no times, so --from and --to cannot place them. */
static bool counts_are_selected(const struct run *run, const struct process *process)
{
	if (run->selection->from || run->selection->to != UINT64_MAX)
		return false;
	for (guint i = 0; i < process->locations->len; i++)
		if (run->threads[((struct location *)process->locations->pdata[i])->index].selected)
			return true;
	return false;
}

static int rising(const void *left, const void *right)
{
	return (left > right) - (left < right);
}

static void add_counted(struct locks *locks, const struct process *process)
{
	g_autoptr(GList) ids =
		g_list_sort(g_hash_table_get_keys(process->counted_acquisitions), rising);
	bool selected = counts_are_selected(locks->run, process);

	for (const GList *item = ids; item; item = item->next) {
		uint32_t id = GPOINTER_TO_UINT(item->data);
		struct lock_state of_openmp = key_of(process, OTF2_PARADIGM_OPENMP, id);
		OTF2_Paradigm paradigm = g_hash_table_contains(locks->states, &of_openmp)
						 ? OTF2_PARADIGM_OPENMP
						 : OTF2_PARADIGM_PTHREAD;
		struct lock *lock = state_of(locks, process, paradigm, id)->lock;

		lock->has_counted_holds = true;
		if (selected)
			lock->acquisitions += number_in(process->counted_acquisitions, id);
	}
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
	const struct calltree *tree = locks->run->tree;
	struct lock_conflict wanted = { hold->state->lock, calltree_node(tree, hold->node)->place };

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
	lock->holding -= selected_length(locks, earlier);
	earlier->released =
		was_slow(hold) ? hold->key.major : MAX(earlier->key.major, hold->requested);
	lock->holding += selected_length(locks, earlier);
}

/* Each process numbers its own acquisitions of a shared lock, so there a gap shows nothing. */
static bool may_lack_holder(const struct hold *previous, const struct hold *hold)
{
	if (!hold->state->process)
		return hold->state->lock->has_counted_holds;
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

static void judge(struct locks *locks, const struct hold *hold)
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

bool locks_finish(struct locks *locks, GError **error)
{
	const GPtrArray *processes = locks->run->trace->processes;
	GHashTableIter states;

	g_hash_table_iter_init(&states, locks->states);
	for (void *state; g_hash_table_iter_next(&states, &state, NULL);)
		close_abandoned_hold(locks, state);
	for (guint i = 0; i < processes->len; i++)
		add_counted(locks, processes->pdata[i]);
	for (const struct hold *hold; (hold = sorter_next(locks->holds));)
		judge(locks, hold);
	return sorter_check(locks->holds, error);
}
