#include "tools/analyse/findings/blockers.h"

#include <inttypes.h>
#include <string.h>

enum {
	MOST_RECEIVES_NAMED = 3
};

struct search {
	struct finder *finder;
	const struct run *run;
	struct blocked *blocked;
	GHashTable *first_in_collective;    /* struct blocked, by place. */
	GPtrArray **sends_to, **sends_from; /* struct lone_send, by process; or NULL. */
};

bool process_was_cut_short(const struct process *process)
{
	return *process->end && !g_str_has_prefix(process->end, "exited") &&
	       !g_str_has_prefix(process->end, "became");
}

/* A process may well exit while its idle threads wait for more work. */
static bool may_hang(const struct place *place, const struct process *process)
{
	if (place->activity == ACTIVITY_MPI)
		return !g_str_equal(place->region->name, "MPI_Abort");
	return place->kind == CALL_LOCK ||
	       (place->activity == ACTIVITY_SYNC && process_was_cut_short(process));
}

static uint32_t main_thread(const struct process *process)
{
	return ((const struct location *)process->locations->pdata[0])->index;
}

static void add_blocker(struct blocked *blocked, uint32_t location)
{
	blocked->blockers = blocked->blockers ?: g_array_new(FALSE, FALSE, sizeof location);
	g_array_append_val(blocked->blockers, location);
}

static const char *name_communicator(const char *name)
{
	return *name ? name : "a communicator without a name";
}

static void explain_lock(struct search *search, struct blocked *blocked,
			 const struct location *waiter)
{
	struct finder *finder = search->finder;
	struct lock_holder holder =
		locks_last_holder(finder->results->locks, waiter->process, blocked->call->lock);

	if (!holder.lock)
		return;
	blocked->awaits = finder_site(finder, finder_keep(finder, lock_name(holder.lock)));
	if (!holder.place)
		return;
	blocked->awaits = finder_say(finder, "%s, which %s took in %s", blocked->awaits,
				     finder_thread(finder, holder.location),
				     finder_site(finder, holder.place->site));
	add_blocker(blocked, holder.location);
}

static const char *whereabouts(struct search *search, uint32_t location)
{
	const struct last_call *call = &search->finder->results->last_calls->by_location[location];
	const struct process *process = run_location(search->run, location)->process;

	if (call->node)
		return finder_say(search->finder, "was in %s",
				  finder_place(search->finder, call->node->place));
	return !*process->end || process_was_cut_short(process) ? "was in its own code"
								: process->end;
}

/* A member that has entered more of them has passed this one. */
static bool is_absent(const struct search *search, const struct last_call *call, uint64_t entered,
		      const struct location *member)
{
	const struct last_calls *calls = search->finder->results->last_calls;
	const struct last_call *own = &calls->by_location[member->index];
	uint64_t count = last_calls_collectives(calls, member->process, call->communicator);

	return count < entered || (count == entered && own->communicator == call->communicator &&
				   own->node->region != call->node->region);
}

static void explain_collective(struct search *search, struct blocked *blocked,
			       const struct location *waiter)
{
	struct finder *finder = search->finder;
	const struct last_call *call = blocked->call;
	const struct blocked *alike =
		g_hash_table_lookup(search->first_in_collective, call->node->place);
	uint64_t entered = last_calls_collectives(finder->results->last_calls, waiter->process,
						  call->communicator);

	if (alike && alike->call->communicator == call->communicator) {
		*blocked =
			(struct blocked){ call, alike->awaits, alike->hint, false,
					  alike->blockers ? g_array_ref(alike->blockers) : NULL };
		return;
	}
	g_hash_table_insert(search->first_in_collective, call->node->place, blocked);
	for (uint32_t rank = 0; rank < call->communicator->size; rank++) {
		const struct location *member =
			communicator_member(call->communicator, waiter, rank);

		if (member && member->process != waiter->process &&
		    is_absent(search, call, entered, member))
			add_blocker(blocked, member->index);
	}
	if (!blocked->blockers)
		return;

	uint32_t first = g_array_index(blocked->blockers, uint32_t, 0);
	blocked->awaits = finder_say(finder, "%s, which never entered it on %s",
				     finder_threads(finder, blocked->blockers),
				     name_communicator(call->communicator->name));
	blocked->hint = finder_say(finder, "Instead, %s %s.", finder_thread(finder, first),
				   whereabouts(search, first));
}

/* Returns whether a message that it matches is under way. Notes one that it nearly matches. */
static bool check_sends(struct search *search, struct blocked *blocked,
			const struct process *receiver, const struct pending_receive *receive)
{
	const GPtrArray *sends = search->sends_to[receiver->index];

	for (guint i = 0; sends && i < sends->len; i++) {
		const struct lone_send *send = sends->pdata[i];
		bool same_tag = receive->tag < 0 || receive->tag == send->tag;

		if (receive->sender >= 0 && receive->sender != send->sender->rank)
			continue;
		if (same_tag && g_str_equal(receive->communicator, send->communicator->name))
			return true;
		blocked->is_mistake = true;
		blocked->hint = blocked->hint
					?: finder_say(search->finder,
						      "What %s sent it has tag %u on %s, and was "
						      "never received.",
						      send->sender->label, send->tag,
						      name_communicator(send->communicator->name));
	}
	return false;
}

static void append(struct finder *finder, const char **list, const char *item)
{
	*list = *list ? finder_say(finder, "%s, and %s", *list, item) : item;
}

static void explain_receives(struct search *search, struct blocked *blocked,
			     const struct process *process)
{
	struct finder *finder = search->finder;
	const GPtrArray *ranks = search->run->trace->ranks;
	const GArray *receives = process->pending_receives;

	for (guint i = 0; i < receives->len; i++) {
		/* That of a blocking call comes last. */
		const struct pending_receive *receive =
			&g_array_index(receives, struct pending_receive, receives->len - 1 - i);
		const struct process *sender = (uint64_t)receive->sender < ranks->len
						       ? ranks->pdata[receive->sender]
						       : NULL;

		if (i < MOST_RECEIVES_NAMED)
			append(finder, &blocked->awaits,
			       finder_say(finder, "a message from %s with %s on %s",
					  sender ? sender->label : "any rank",
					  receive->tag < 0 ? "any tag"
							   : finder_say(finder, "tag %" PRId64,
									receive->tag),
					  name_communicator(receive->communicator)));
		if (!check_sends(search, blocked, process, receive) && sender)
			add_blocker(blocked, main_thread(sender));
		if (!strstr(blocked->call->node->region->name, "Wait"))
			return;
	}
}

static void explain_sends(struct search *search, struct blocked *blocked,
			  const struct process *process)
{
	const GPtrArray *sends = search->sends_from[process->index];

	for (guint i = 0; sends && i < sends->len && !blocked->awaits; i++) {
		const struct lone_send *send = sends->pdata[sends->len - 1 - i];

		if (send->was_completed && strstr(blocked->call->node->region->name, "Wait"))
			continue;
		blocked->awaits = finder_say(search->finder, "%s to receive tag %u on %s",
					     send->receiver->label, send->tag,
					     name_communicator(send->communicator->name));
		add_blocker(blocked, main_thread(send->receiver));
	}
}

static void explain(struct search *search, struct blocked *blocked, const struct location *waiter)
{
	const char *name = blocked->call->node->region->name;
	bool waits = strstr(name, "MPI_Wait");

	if (blocked->call->lock)
		explain_lock(search, blocked, waiter);
	else if (blocked->call->communicator)
		explain_collective(search, blocked, waiter);
	else if (waits || strstr(name, "ecv") || strstr(name, "robe"))
		explain_receives(search, blocked, waiter->process);
	if (!blocked->awaits && (waits || strstr(name, "end")) && g_str_has_prefix(name, "MPI_"))
		explain_sends(search, blocked, waiter->process);
}

static void add_send(GPtrArray **list, struct lone_send *send)
{
	g_ptr_array_add(*list = *list ?: g_ptr_array_new(), send);
}

/* A healthy job too is in some call at the moment that it is left. */
static bool is_passing(const struct run *run, const struct last_call *call)
{
	return run->is_attached &&
	       call->moment.end - call->moment.begin < (run->end - run->begin) / 2;
}

struct blocked *blockers_find(struct finder *finder)
{
	const struct run *run = finder->run;
	const GArray *unreceived = finder->results->traffic->unreceived;
	guint processes = run->trace->processes->len;
	g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
	g_autofree GPtrArray **sends = g_new0(GPtrArray *, 2 * (size_t)processes);
	struct search search = { finder, run,   g_new0(struct blocked, run->trace->locations->len),
				 firsts, sends, sends + processes };

	for (guint i = 0; i < unreceived->len; i++) {
		struct lone_send *send = &g_array_index(unreceived, struct lone_send, i);

		add_send(&search.sends_to[send->receiver->index], send);
		add_send(&search.sends_from[send->sender->index], send);
	}
	for (guint i = 0; i < run->trace->locations->len; i++) {
		const struct last_call *call = &finder->results->last_calls->by_location[i];
		const struct thread_summary *thread = &run->threads[i];

		if (!call->node || call->moment.end != thread->end || !thread_is_working(thread) ||
		    is_passing(run, call) ||
		    !may_hang(call->node->place, thread->location->process))
			continue;
		search.blocked[i].call = call;
		explain(&search, &search.blocked[i], thread->location);
	}
	for (guint i = 0; i < 2 * processes; i++)
		g_clear_pointer(&sends[i], g_ptr_array_unref);
	return search.blocked;
}

void blockers_free(struct blocked *blocked, const struct run *run)
{
	for (guint i = 0; i < run->trace->locations->len; i++)
		g_clear_pointer(&blocked[i].blockers, g_array_unref);
	g_free(blocked);
}

/* Depth first. `next` counts the blockers of each thread that have been tried. */
static bool search_from(const struct blocked *blocked, GArray *path, guint *next, bool *on_path)
{
	while (path->len) {
		uint32_t at = g_array_index(path, uint32_t, path->len - 1), first = 0;
		const GArray *blockers = blocked[at].blockers;

		on_path[at] = blockers && next[at] < blockers->len;
		if (!on_path[at]) {
			g_array_set_size(path, path->len - 1);
			continue;
		}

		uint32_t blocker = g_array_index(blockers, uint32_t, next[at]++);
		if (!on_path[blocker]) {
			g_array_append_val(path, blocker);
			continue;
		}
		while (g_array_index(path, uint32_t, first) != blocker)
			first++;
		g_array_remove_range(path, 0, first);
		return true;
	}
	return false;
}

GArray *blockers_find_cycle(const struct blocked *blocked, const struct run *run)
{
	guint count = run->trace->locations->len;
	g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	g_autofree guint *next = g_new0(guint, count);
	g_autofree bool *on_path = g_new0(bool, count);

	for (uint32_t start = 0; start < count; start++)
		if (search_from(blocked, g_array_append_val(path, start), next, on_path))
			return g_steal_pointer(&path);
	return NULL;
}
