/* A killed thread's trace may stop where it entered a call, so these count however short they look.
 */
#include "tools/analyse/findings/hangs.h"

#include "tools/analyse/findings/blockers.h"

enum {
	DEEPEST_STACK = 12,
	LONGEST_CYCLE = 6,
};

/* ---- Stacks, the innermost frame first */

static void add_frame(struct finder *finder, GString *stack, guint *depth,
		      const struct region *function)
{
	if (++*depth <= DEEPEST_STACK)
		g_string_append_printf(stack, "%s%s", stack->len ? " <- " : "",
				       finder_function(finder, function));
	else if (*depth == DEEPEST_STACK + 1)
		g_string_append(stack, " <- ...");
}

static const char *stack_of_sample(struct finder *finder, const struct calling_context *context)
{
	GString *stack = g_string_new(NULL);

	for (guint depth = 0; context; context = context->parent)
		add_frame(finder, stack, &depth, context->region);
	return finder_keep(finder, g_string_free(stack, FALSE));
}

static const char *stack_of_call(struct finder *finder, const struct call_node *node)
{
	GString *stack = g_string_new(node->is_own_code ? "" : finder_place(finder, node->place));
	guint depth = 0;

	if (!node->is_own_code) {
		const char *caller = finder_site_function(finder, node->place->site);

		node = node->parent;
		if (node->region && g_str_equal(node->region->name, caller))
			node = node->parent;
	}
	for (; node->region; node = node->parent)
		add_frame(finder, stack, &depth, node->region);
	return finder_keep(finder, g_string_free(stack, FALSE));
}

static const char *stack_of(struct finder *finder, const struct last_call *call)
{
	if (call->crashed)
		return stack_of_sample(finder, call->last_stack);
	if (call->node || (call->function && !call->function->is_sampled))
		return stack_of_call(finder, call->node ?: call->function);
	if (call->last_stack)
		return finder_say(finder, "last sampled in %s",
				  stack_of_sample(finder, call->last_stack));
	return "in its own code";
}

static void clear_last_stack(void *data)
{
	struct last_stack *stack = data;

	g_free(stack->who);
	g_free(stack->stack);
	g_free(stack->awaits);
}

/* Adds `location` to the group of that key. `groups` lists their arrays in order. */
static void join_group(GHashTable *by_key, GPtrArray *groups, const void *key, uint32_t location)
{
	GArray *group = g_hash_table_lookup(by_key, key);

	if (!group) {
		g_ptr_array_add(groups, group = g_array_new(FALSE, FALSE, sizeof location));
		g_hash_table_insert(by_key, (void *)key, group);
	}
	g_array_append_val(group, location);
}

GArray *hangs_list_stacks(const struct results *results)
{
	const struct run *run = results->run;
	const struct last_call *calls = results->last_calls->by_location;
	g_autoptr(GHashTable) by_stack = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	GArray *stacks = g_array_new(FALSE, FALSE, sizeof(struct last_stack));
	struct finder finder = finder_begin(results, NULL);
	struct blocked *blocked = blockers_find(&finder);

	g_array_set_clear_func(stacks, clear_last_stack);
	for (uint32_t i = 0; i < run->trace->locations->len; i++) {
		const struct process *process = run_location(run, i)->process;
		uint64_t end =
			run->threads[((const struct location *)process->locations->pdata[0])->index]
				.end;

		if (thread_is_working(&run->threads[i]) && process_was_cut_short(process) &&
		    run->threads[i].end >= end)
			join_group(by_stack, groups, stack_of(&finder, &calls[i]), i);
	}
	for (guint i = 0; i < groups->len; i++) {
		const GArray *group = groups->pdata[i];
		uint32_t first = g_array_index(group, uint32_t, 0);
		struct last_stack stack = { g_strdup(finder_threads(&finder, group)),
					    g_strdup(stack_of(&finder, &calls[first])),
					    g_strdup(blocked[first].awaits), group->len };

		g_array_append_val(stacks, stack);
	}
	blockers_free(blocked, run);
	finder_end(&finder);
	return stacks;
}

/* ---- Crashes */

/* Without a sample of the crash, only the way its process ended tells of it. */
static bool find_unsampled_crash(struct finder *finder)
{
	const struct run *run = finder->run;

	for (guint i = 0; i < run->trace->locations->len; i++) {
		const struct process *process = run_location(run, i)->process;

		if (!run->threads[i].selected ||
		    !g_regex_match_simple("^was killed by signal (4|6|7|8|11)\\b", process->end,
					  G_REGEX_RAW, 0))
			continue;
		finder_add(finder,
			   (struct finding){ "crash", "Crash", "", .class = FINDING_CRASH,
					     .cause_process = process },
			   "%s %s. The trace has no stack of that.", process->label, process->end);
		return true;
	}
	return false;
}

/* The first to crash has most likely brought down the others. */
static bool find_crash(struct finder *finder)
{
	const struct run *run = finder->run;
	const struct last_call *calls = finder->results->last_calls->by_location;
	const struct thread_summary *first = NULL;

	for (guint i = 0; i < run->trace->locations->len; i++)
		if (calls[i].crashed && run->threads[i].selected &&
		    (!first || run->threads[i].end < first->end))
			first = &run->threads[i];
	if (!first)
		return find_unsampled_crash(finder);

	const struct location *location = first->location;
	const struct last_call *call = &calls[location->index];
	const char *site =
		call->crash_site ?: finder_keep(finder, region_describe(call->last_stack->region));
	finder_add(finder,
		   (struct finding){ "crash", "Crash", "", site, .chain = stack_of(finder, call),
				     .class = FINDING_CRASH,
				     .moment = { first->end, first->end, location->index },
				     .cause = finder_site_function(finder, site),
				     .cause_site = site, .cause_process = location->process,
				     .cause_thread = location },
		   "%s crashed in %s. Its process %s.", finder_thread(finder, location->index),
		   finder_site(finder, site), location->process->end);
	return true;
}

/* ---- Calls that never returned */

/* Whether no working thread that lived to the end was doing anything but wait. */
static bool all_were_waiting(const struct finder *finder, const struct blocked *blocked)
{
	const struct run *run = finder->run;
	uint32_t waiting = 0;

	for (guint i = 0; i < run->trace->locations->len; i++) {
		const struct last_call *call = &finder->results->last_calls->by_location[i];
		const struct thread_summary *thread = &run->threads[i];
		const struct process *process = thread->location->process;
		bool waits = (!run->is_attached || blocked[i].call) && call->node &&
			     (call->node->activity == ACTIVITY_MPI ||
			      call->node->activity == ACTIVITY_SYNC);
		bool was_alive = call->node || call->function ||
				 (process_was_cut_short(process) &&
				  thread->end >= run->threads[((const struct location *)
								       process->locations->pdata[0])
								      ->index]
							 .end);

		if (!thread_is_working(thread))
			continue;
		if (was_alive && !waits && !thread->is_team_worker)
			return false;
		waiting += waits && thread->location->thread == 0;
	}
	return waiting >= MAX(run->ranks, 1);
}

static const char *describe_cycle(struct finder *finder, const GArray *cycle)
{
	GString *text = g_string_new(NULL);

	for (guint i = 0; i < MIN(cycle->len, LONGEST_CYCLE); i++)
		g_string_append_printf(text, "%s -> ",
				       finder_thread(finder, g_array_index(cycle, uint32_t, i)));
	if (cycle->len > LONGEST_CYCLE)
		g_string_append_printf(text, "%u more -> ", cycle->len - LONGEST_CYCLE);
	g_string_append(text, finder_thread(finder, g_array_index(cycle, uint32_t, 0)));
	return finder_keep(finder, g_string_free(text, FALSE));
}

static bool is_among(const GArray *group, uint32_t location)
{
	for (guint i = 0; i < group->len; i++)
		if (g_array_index(group, uint32_t, i) == location)
			return true;
	return false;
}

/* `cycle` is NULL unless there is one. */
static void add_stuck(struct finder *finder, const struct blocked *all, const GArray *group,
		      const GArray *cycle, bool is_hang)
{
	uint32_t first = g_array_index(group, uint32_t, 0);
	const struct blocked *blocked = &all[first];
	const struct place *place = blocked->call->node->place;
	bool in_cycle = false;

	for (guint i = 0; cycle && i < MIN(cycle->len, LONGEST_CYCLE); i++)
		in_cycle |= is_among(group, g_array_index(cycle, uint32_t, i));
	/* A thread that waits for news or for another's end is stuck only if others are. */
	if (place->activity == ACTIVITY_SYNC && place->kind != CALL_LOCK && (cycle || !is_hang))
		return;

	struct finding finding = {
		.kind = "unfinished_call",
		.title = in_cycle  ? "Deadlock"
			 : is_hang ? "Every thread was waiting at the end"
				   : "Call that never returned",
		.advice = in_cycle && place->kind == CALL_LOCK
				  ? "Have every thread take these locks in the same order."
			  : blocked->hint ? ""
					  : "If the job hung, look for the call that should have "
					    "answered this one.",
		.site = place->site,
		.chain = in_cycle ? describe_cycle(finder, cycle) : NULL,
		.class = in_cycle || (is_hang && (!cycle || blocked->hint)) ? FINDING_HANG
									    : FINDING_LOSS,
		.moment = blocked->call->moment,
	};
	for (guint i = 0; i < group->len; i++) {
		struct moment moment = all[g_array_index(group, uint32_t, i)].call->moment;

		finding.time += moment.end - moment.begin;
		moment_keep_longest(&finding.moment, moment);
	}
	if (finding.class == FINDING_HANG && blocked->is_mistake)
		finding.class = FINDING_MISMATCH;
	if (finding.class == FINDING_LOSS && finder_is_notable(finder, finding.time))
		finding.class = FINDING_LONG_CALL;
	if (blocked->blockers) {
		finding.cause_thread =
			run_location(finder->run, g_array_index(blocked->blockers, uint32_t, 0));
		finding.cause_process = finding.cause_thread->process;
	}
	g_hash_table_add(finder->blamed, (void *)place);
	finder_add(finder, finding, "When the trace ended, %s %s still in %s.%s%s%s%s",
		   finder_threads(finder, group), group->len > 1 ? "were" : "was",
		   finder_place(finder, place),
		   blocked->awaits
			   ? finder_say(finder, " %s waited for %s.",
					group->len > 1 ? finder_say(finder, "Of these, %s",
								    finder_thread(finder, first))
						       : "It",
					blocked->awaits)
			   : "",
		   blocked->hint ? " " : "", blocked->hint ?: "",
		   in_cycle ? " Each of these waits for the next:" : "");
}

void find_hangs(struct finder *finder)
{
	const struct run *run = finder->run;
	struct blocked *blocked = blockers_find(finder);
	g_autoptr(GArray) cycle = blockers_find_cycle(blocked, run);
	g_autoptr(GHashTable) by_place = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	bool is_hang = !find_crash(finder) && all_were_waiting(finder, blocked);

	for (uint32_t i = 0; i < run->trace->locations->len; i++)
		if (blocked[i].call)
			join_group(by_place, groups, blocked[i].call->node->place, i);
	for (guint i = 0; i < groups->len; i++)
		add_stuck(finder, blocked, groups->pdata[i], cycle, is_hang);
	blockers_free(blocked, run);
}
