#include "tools/analyse/profile/unseen_calls.h"

/* By default, no call that averages more than this many nanoseconds is throttled. */
#define LONGEST_THROTTLED 1000.0

static double mean_time(const struct region *region, const GPtrArray *nodes)
{
	uint64_t calls = 0, time = 0;

	for (guint i = 0; i < nodes->len; i++) {
		const struct call_node *node = nodes->pdata[i];

		if (node->region == region) {
			calls += node->pending.calls;
			time += node->pending.exclusive;
		}
	}
	return calls ? (double)time / (double)calls : LONGEST_THROTTLED;
}

/* Other throttled calls never wait, so they are part of the work. A poll is a way to wait. */
static double polling_time(const struct location *location, const GPtrArray *nodes)
{
	const GArray *list = location->counted_calls;
	double time = 0;

	for (guint i = 0; i < list->len; i++) {
		const struct counted_calls *counted = &g_array_index(list, struct counted_calls, i);

		if (counted->region->activity == ACTIVITY_MPI)
			time += (double)counted->calls * mean_time(counted->region, nodes);
	}
	return time;
}

static void move_to_other(uint64_t *spent, uint64_t time)
{
	time = MIN(time, spent[ACTIVITY_COMPUTE]);
	spent[ACTIVITY_COMPUTE] -= time;
	spent[ACTIVITY_OTHER] += time;
}

void unseen_calls_set_aside(struct thread_summary *thread, const GPtrArray *nodes)
{
	double polling = polling_time(thread->location, nodes);

	thread->counted_polling = (uint64_t)MIN(polling, (double)thread->spent[ACTIVITY_COMPUTE]);

	uint64_t time =
		thread->location->process->hidden_activities ? UINT64_MAX : thread->counted_polling;
	move_to_other(thread->spent, time);
	move_to_other(thread->work_spent, time);
}
