#include "tools/analyse/waits/lifetimes.h"

/* A timer sleeps for at least this part of its life, and at least so many times. */
#define TIMER_SLEEP_SHARE 0.9
#define LEAST_TIMER_SLEEPS 3

struct lifetimes {
	const struct run *run;
	struct waits *waits;
	struct dependencies *dependencies;
	struct thread_calls {
		uint64_t asleep, longest_sleep;
		uint32_t finalize_node;
	} * calls; /* By location. */
};

struct lifetimes *lifetimes_new(struct waits *waits, struct dependencies *dependencies)
{
	struct lifetimes lifetimes = { waits->run, waits, dependencies,
				       g_new0(struct thread_calls,
					      waits->run->trace->locations->len) };

	return g_memdup(&lifetimes, sizeof lifetimes);
}

void lifetimes_free(struct lifetimes *lifetimes)
{
	g_free(lifetimes->calls);
	g_free(lifetimes);
}

void lifetimes_add(struct lifetimes *lifetimes, const struct event *event)
{
	const struct call_node *node = run_node(lifetimes->run, event);
	struct thread_calls *calls = &lifetimes->calls[event->location->index];
	uint64_t length = event->time - event->frame->entered;

	if (node->place->kind == CALL_MPI_FINALIZE)
		calls->finalize_node = node->id;
	if (node->activity == ACTIVITY_SLEEP || event->leave.wait.failed ||
	    node->place->kind == CALL_DESCRIPTOR_POLL) {
		calls->asleep += length;
		calls->longest_sleep = MAX(calls->longest_sleep, length);
	}
}

/* Such a thread runs until it is told to stop, so it has held up nobody but for its last sleep. */
static bool is_stopped_timer(const struct lifetimes *lifetimes, const struct thread_summary *thread,
			     struct moment join)
{
	const struct thread_calls *calls = &lifetimes->calls[thread->location->index];
	uint64_t life = thread->end - thread->begin;

	return (double)calls->asleep > TIMER_SLEEP_SHARE * (double)life &&
	       life > LEAST_TIMER_SLEEPS * calls->longest_sleep &&
	       join.end - join.begin < calls->longest_sleep + calls->longest_sleep / 4;
}

static void add_end(struct awaiting_call call, const struct location *ended, void *data)
{
	const struct lifetimes *lifetimes = data;
	const struct thread_summary *thread = &lifetimes->run->threads[ended->index];
	struct wait wait = { WAIT_FOR_END,
			     { call.moment.begin, MIN(thread->end, call.moment.end),
			       call.moment.location },
			     call.node,
			     ended->index };

	if (thread->has_events && !is_stopped_timer(lifetimes, thread, call.moment))
		dependencies_add(lifetimes->dependencies, &wait);
}

static void add_finalize(const struct lifetimes *lifetimes, const GPtrArray *processes)
{
	g_autoptr(GArray) arrivals = g_array_new(FALSE, FALSE, sizeof(struct arrival));

	for (guint i = 0; i < processes->len; i++) {
		const GPtrArray *locations =
			((const struct process *)processes->pdata[i])->locations;
		const struct thread_summary *thread =
			locations->len
				? &lifetimes->run->threads
					   [((const struct location *)locations->pdata[0])->index]
				: NULL;

		if (!thread || !thread_is_rank(thread) || !thread->has_events)
			continue;

		uint32_t node = lifetimes->calls[thread->location->index].finalize_node;
		struct arrival arrival = { .arrived = thread->work_end,
					   .since = thread->work_end,
					   .left = thread->finalize_end,
					   .location = thread->location->index,
					   .posting_node = node,
					   .node = node,
					   .kind = WAIT_AT_FINALIZE,
					   .sends = true,
					   .receives = thread->finalize_end };
		g_array_append_val(arrivals, arrival);
	}
	if (arrivals->len > 1)
		meeting_judge(lifetimes->waits, lifetimes->dependencies,
			      (struct arrival *)arrivals->data, arrivals->len);
}

void lifetimes_finish(struct lifetimes *lifetimes, const struct lineage *lineage)
{
	const struct run *run = lifetimes->run;
	const struct launches *launches = lifetimes->waits->launches;

	for (guint i = 0; i < run->trace->locations->len; i++) {
		const struct thread_summary *thread = &run->threads[i];
		struct point origin = lineage_origin(lineage, thread->location);

		if (thread->has_events && origin.location &&
		    !location_is_beside_threads(thread->location))
			dependencies_add(lifetimes->dependencies,
					 &(struct wait){ WAIT_FOR_START,
							 { 0, MIN(origin.time, thread->begin), i },
							 .cause = origin.location->index });
	}
	lineage_each_end(lineage, add_end, lifetimes);
	for (uint32_t launch = 1; launch <= launches_count(launches); launch++)
		add_finalize(lifetimes, launches->processes->pdata[launch]);
}

void lifetimes_share(struct lifetimes *lifetimes, struct share *share)
{
	for (const struct location *location = NULL;
	     (location = share_next_location(share, location));) {
		share_value(share, lifetimes->calls[location->index]);
		share_node_id(share, &lifetimes->calls[location->index].finalize_node);
	}
}
