#include "tools/analyse/waits/polling.h"

enum {
	LONGEST_LOOP_BODY = 5000 /* More time than this between two polls is work. */
};

static enum activity awaited_by(const struct place *place)
{
	return place->kind == CALL_DESCRIPTOR_POLL ? ACTIVITY_IO : place->activity;
}

static void enter(struct polling *polling, struct frame *frame, const struct place *place)
{
	uint64_t gap = frame->entered - polling->latest_end;
	bool is_close = polling->time && gap < LONGEST_LOOP_BODY;

	polling->looping = MIN(frame->polled + (is_close ? gap : 0), gap);
	polling->is_pause = is_close && place->activity == ACTIVITY_SLEEP;
	polling->bore_fruit = polling->failed_io = false;
	if (frame->polled)
		polling->awaits = ACTIVITY_MPI;
	polling->time += polling->looping;
	if (!polling->time || awaited_by(place) != polling->awaits)
		return;
	frame->waiting_since -= MIN(polling->time, frame->entered);
	frame->polling_tag = polling->tag;
}

static bool is_poll(const struct polling *polling, const struct event *event,
		    const struct place *place)
{
	return (place->kind == CALL_MPI_POLL && !polling->bore_fruit) ||
	       place->kind == CALL_DESCRIPTOR_POLL || place->kind == CALL_DEVICE_POLL ||
	       event->leave.wait.failed || polling->failed_io;
}

/* What a loop does between its polls, or between the last of them and the call that it prepares. */
static bool is_interlude(const struct polling *polling, const struct place *place)
{
	return polling->is_pause || place->kind == CALL_MPI_POST_RECEIVE ||
	       (place->kind == CALL_LOCK && polling->awaits == ACTIVITY_SYNC);
}

static void leave(struct polling *polling, const struct event *event, const struct place *place)
{
	uint64_t length = event->time - event->frame->entered;

	if (is_poll(polling, event, place)) {
		polling->time = (awaited_by(place) == polling->awaits ? polling->time : 0) + length;
		polling->awaits = awaited_by(place);
		polling->tag = event->frame->tag;
	} else if (polling->time && is_interlude(polling, place)) {
		polling->time += length;
	} else if (place->activity == polling->awaits || place->activity == ACTIVITY_MPI) {
		polling->time = polling->tag = 0;
	}
	polling->latest_end = event->time;
}

void polling_add(struct polling *polling, const struct run *run, const struct event *event)
{
	const struct call_node *node = run_node(run, event);

	if (node->is_own_code || !node->parent->is_own_code)
		return;
	if (event->kind == EVENT_ENTER)
		enter(polling, event->frame, node->place);
	else if (event->kind == EVENT_LEAVE)
		leave(polling, event, node->place);
	else if (event->kind == EVENT_IO_COMPLETE && node->activity == ACTIVITY_IO)
		polling->failed_io = event->io.bytes == UNKNOWN;
	else if (event->kind >= EVENT_SEND && event->kind <= EVENT_WINDOW_SYNC)
		polling->bore_fruit = true;
}
