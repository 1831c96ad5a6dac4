#include "tools/analyse/waits/last_calls.h"

struct last_calls *last_calls_new(const struct run *run)
{
	struct last_calls calls = { g_new0(struct last_call, run->trace->locations->len), run,
				    g_hash_table_new(NULL, NULL) };

	return g_memdup(&calls, sizeof calls);
}

void last_calls_free(struct last_calls *calls)
{
	g_hash_table_unref(calls->collectives);
	g_free(calls->by_location);
	g_free(calls);
}

static void *key_of(const struct process *process, const struct communicator *communicator)
{
	return GSIZE_TO_POINTER((uint64_t)process->index << 32 |
				(uint32_t)(communicator->index + process->index * 65599));
}

uint64_t last_calls_collectives(const struct last_calls *calls, const struct process *process,
				const struct communicator *communicator)
{
	return GPOINTER_TO_SIZE(
		g_hash_table_lookup(calls->collectives, key_of(process, communicator)));
}

static void count_collective(struct last_calls *calls, const struct event *event)
{
	const struct process *process = event->location->process;
	const struct communicator *communicator = event->collective.communicator;

	g_hash_table_insert(
		calls->collectives, key_of(process, communicator),
		GSIZE_TO_POINTER(last_calls_collectives(calls, process, communicator) + 1));
	calls->latest_communicator = communicator;
	calls->latest_collective = event->time;
}

/* Calls are cut off from the innermost outwards. A ring's gaps cut off calls too. */
static void cut_off(struct last_calls *calls, struct last_call *last, const struct event *event)
{
	const struct call_node *node = run_node(calls->run, event)->owner;

	if (last->moment.end != event->time)
		*last = (struct last_call){ .last_stack = last->last_stack,
					    .crashed = last->crashed,
					    .crash_site = last->crash_site,
					    .moment = { selection_clamp(calls->run->selection,
									event->frame->entered),
							event->time, event->location->index } };
	if (node->is_own_code && !last->function)
		last->function = node;
	if (node->is_own_code || last->function)
		return;
	last->node = node;
	last->moment.begin = selection_clamp(calls->run->selection, event->frame->entered);
	last->lock = event->leave.wait.lock;
	last->communicator =
		calls->latest_collective == event->time ? calls->latest_communicator : NULL;
}

void last_calls_add(struct last_calls *calls, const struct event *event)
{
	struct last_call *last = &calls->by_location[event->location->index];

	if (event->kind == EVENT_COLLECTIVE && event->collective.request == UNKNOWN) {
		count_collective(calls, event);
	} else if (event->kind == EVENT_SAMPLE && !last->crashed) {
		last->last_stack = event->sample.context;
		last->crash_site = event->sample.site;
		last->crashed = event->sample.state & STATE_CRASHED;
	} else if (event->kind == EVENT_LEAVE && event->leave.inferred == INFERRED_CUT_OFF &&
		   selection_covers(calls->run->selection, event->time)) {
		cut_off(calls, last, event);
	}
}

void last_calls_share(struct last_calls *calls, struct share *share)
{
	const struct trace *trace = calls->run->trace;

	for (const struct location *location = NULL;
	     (location = share_next_location(share, location));) {
		struct last_call *call = &calls->by_location[location->index];

		share_value(share, *call);
		share_node(share, &call->node);
		share_node(share, &call->function);
		share_member(share, trace->communicators, call->communicator);
		share_member(share, trace->contexts, call->last_stack);
		share_text(share, &call->crash_site);
	}
	for (struct share_entries walk = share_entries(calls->collectives);
	     share_next_entry(share, &walk);)
		if (share_receives(share))
			g_hash_table_insert(calls->collectives, walk.key, walk.value);
}
