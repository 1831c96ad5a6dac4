#include "tools/analyse/waits/locks.h"

#include "tools/analyse/waits/holds.h"

enum {
	MOST_HELD = 64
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
		state = g_memdup(&wanted, sizeof(wanted));
		g_hash_table_add(locks->states, state);
		state->lock = lock;
	}
	if (!state->lock) {
		state->lock = g_new(struct lock, 1);
		*state->lock = (struct lock){ process, id, .first_used = UINT64_MAX,
					      .paradigm = paradigm, .index = locks->all->len };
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

static void close_hold(struct locks *locks, struct lock_state *state, uint64_t time)
{
	state->open.released = time;
	state->nesting = 0;
	g_ptr_array_remove(locks->held, state);
	state->lock->holding += hold_selected_length(locks, &state->open);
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

/* These calls name a lock that is taken as they begin, once their process has used it. */
static void note_if_found_free(struct locks *locks, const struct event *leave)
{
	static const char *const naming_calls[] = { "pthread_mutex_lock", "pthread_rwlock_rdlock",
						    "pthread_rwlock_wrlock", NULL };
	struct lock_state *state = locks->held->pdata[locks->held->len - 1];
	struct hold *hold = &state->open;

	if (!state->process && hold->location == leave->location->index &&
	    hold->requested == leave->frame->entered && hold->key.minor > 1)
		hold->found_free = !leave->leave.wait.lock &&
				   g_strv_contains(naming_calls, leave->frame->region->name);
}

void locks_add(struct locks *locks, const struct event *event)
{
	if (event->kind == EVENT_LEAVE && locks->held->len)
		note_if_found_free(locks, event);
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

static void close_abandoned_holds(struct locks *locks)
{
	GHashTableIter states;

	g_hash_table_iter_init(&states, locks->states);
	for (void *state; g_hash_table_iter_next(&states, &state, NULL);)
		close_abandoned_hold(locks, state);
}

static struct lock *merge_lock(struct locks *locks, const struct lock *part)
{
	struct lock *lock = add_state(locks, part->process, part->paradigm, part->id, NULL)->lock;

	lock->is_shared |= part->is_shared;
	lock->is_group |= part->is_group;
	lock->acquisitions += part->acquisitions;
	lock->holding += part->holding;
	if (part->first_used < lock->first_used) {
		lock->first_used = part->first_used;
		lock->first_use = part->first_use;
	}
	return lock;
}

static struct lock_state *merge_state(struct locks *locks, const struct lock_state *part)
{
	struct lock_state *state = g_hash_table_lookup(locks->states, part);

	if (!state)
		g_hash_table_add(locks->states, state = g_memdup(part, sizeof *part));
	if (part->last_abandoned.abandoned &&
	    part->last_abandoned.key.major >= state->last_abandoned.key.major)
		state->last_abandoned = part->last_abandoned;
	return state;
}

static void share_holds(struct locks *locks, struct share *share, const GPtrArray *own_locks)
{
	g_autoptr(GHashTable) by_address = g_hash_table_new(NULL, NULL); /* In the sender. */
	struct hold hold;

	for (struct share_entries walk = share_entries(locks->states);
	     share_next_entry(share, &walk);) {
		struct lock_state state = share_receives(share) ? (struct lock_state){ 0 }
								: *(struct lock_state *)walk.key;

		share_value(share, state);
		share_member(share, locks->run->trace->processes, state.process);
		share_member(share, own_locks, state.lock);
		share_node_id(share, &state.last_abandoned.node);
		if (share_receives(share))
			g_hash_table_insert(by_address, walk.key, merge_state(locks, &state));
	}
	while (delivery_next_of(&share->delivery, locks->holds, &hold, sizeof hold)) {
		hold.state = g_hash_table_lookup(by_address, hold.state);
		share_node_id(share, &hold.node);
		if (share_receives(share))
			sorter_add(locks->holds, &hold);
	}
}

GPtrArray *locks_share(struct locks *locks, struct share *share)
{
	GPtrArray *own_locks = g_ptr_array_new();
	struct lock lock;

	close_abandoned_holds(locks);
	for (guint i = 0; delivery_item(&share->delivery, locks->all, i, &lock, sizeof lock); i++) {
		share_member(share, locks->run->trace->processes, lock.process);
		share_place(share, &lock.first_use);
		g_ptr_array_add(own_locks, share_receives(share) ? merge_lock(locks, &lock)
								 : locks->all->pdata[i]);
	}
	share_holds(locks, share, own_locks);
	return own_locks;
}

bool locks_finish(struct locks *locks, GError **error)
{
	const GPtrArray *processes = locks->run->trace->processes;

	close_abandoned_holds(locks);
	for (guint i = 0; i < processes->len; i++)
		add_counted(locks, processes->pdata[i]);
	for (const struct hold *hold; (hold = sorter_next(locks->holds));)
		holds_judge(locks, hold);
	return sorter_check(locks->holds, error);
}
