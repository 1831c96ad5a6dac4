#include "tools/import/optrack_calls.h"

#include "tools/otf2/vocabulary.h"

#include <inttypes.h>

struct replay {
	const struct optrack_call_sink *sink;
	void *data;
	GArray *stack;
	uint32_t *open_calls; /* By function, so that a stray leave costs no search. */
	uint64_t now;
	unsigned segments;
	uint64_t stray_leaves, flattened, damaged;
};

static uint16_t innermost(const struct replay *replay)
{
	return g_array_index(replay->stack, uint16_t, replay->stack->len - 1);
}

static void leave_innermost(struct replay *replay, uint8_t inferred)
{
	uint16_t function = innermost(replay);

	g_array_set_size(replay->stack, replay->stack->len - 1);
	replay->open_calls[function]--;
	replay->sink->leave(replay->data, replay->now, function, inferred);
}

static void end_segment(struct replay *replay)
{
	while (replay->stack->len)
		leave_innermost(replay, INFERRED_CUT_OFF);
}

static void move_time(struct replay *replay, uint64_t ns)
{
	if (replay->segments && ns >= replay->now) {
		replay->now = ns;
	} else if (replay->segments == OPTRACK_MOST_SEGMENTS) {
		replay->flattened++;
	} else {
		end_segment(replay);
		replay->segments++;
		replay->now = ns;
		replay->sink->start_segment(replay->data);
	}
}

static void replay_event(struct replay *replay, const struct optrack_event *event)
{
	move_time(replay, event->ns);
	if (event->type == OPTRACK_ENTER) {
		g_array_append_val(replay->stack, event->function);
		replay->open_calls[event->function]++;
		replay->sink->enter(replay->data, replay->now, event->function);
	} else if (replay->open_calls[event->function]) {
		while (innermost(replay) != event->function)
			leave_innermost(replay, INFERRED_UNWOUND);
		leave_innermost(replay, 0);
	} else {
		replay->stray_leaves++;
	}
}

static void add_remarks(struct optrack_log *log, const struct replay *replay)
{
	if (replay->stray_leaves)
		optrack_log_remark(log, "has leaves with no enter, which are left out: %" PRIu64,
				   replay->stray_leaves);
	if (replay->flattened)
		optrack_log_remark(log,
				   "steps back in time more than %d times; %" PRIu64
				   " records got the time of the one before",
				   OPTRACK_MOST_SEGMENTS, replay->flattened);
	if (replay->damaged)
		optrack_log_fault(log, "has damaged records, which are left out: %" PRIu64,
				  replay->damaged);
}

void optrack_calls_read(struct optrack_log *log, const struct optrack_call_sink *sink, void *data)
{
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint16_t));
	g_autofree uint32_t *open_calls = g_new0(uint32_t, OPTRACK_FUNCTION_IDS);
	struct replay replay = { sink, data, stack, open_calls };
	struct optrack_event event;

	while (optrack_log_next(log, &event)) {
		if (event.type > OPTRACK_LEAVE || !event.function)
			replay.damaged++;
		else
			replay_event(&replay, &event);
	}
	end_segment(&replay);
	add_remarks(log, &replay);
}
