#include "tools/export/slices.h"

#include "tools/export/details.h"

struct call {
	struct details details;
	unsigned first_flow; /* In `ending_flows`. */
};

struct slices {
	struct canvas *canvas;
	const struct track *track;
	struct flows *flows;
	struct label *keys[DETAIL_COUNT];
	GArray *calls; /* By depth. It only grows. */
	GArray *starting_flows, *ending_flows;

	/* The innermost call's begin waits for its arguments and flows, until a call starts or
	 * ends. */
	struct call *waiting;
	struct step begin;
};

struct slices *slices_new(struct canvas *canvas, const struct track *track, struct flows *flows)
{
	struct slices *slices = g_new(struct slices, 1);

	*slices = (struct slices){
		.canvas = canvas,
		.track = track,
		.flows = flows,
		.calls = g_array_new(FALSE, FALSE, sizeof(struct call)),
		.starting_flows = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
		.ending_flows = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
	};
	details_name(canvas, slices->keys);
	return slices;
}

void slices_free(struct slices *slices)
{
	g_array_unref(slices->calls);
	g_array_unref(slices->starting_flows);
	g_array_unref(slices->ending_flows);
	g_free(slices);
}

unsigned slices_deepest(const struct slices *slices)
{
	return slices->calls->len;
}

static struct call *call_of(const struct slices *slices, const struct frame *frame)
{
	return &g_array_index(slices->calls, struct call, frame->depth);
}

/* Draws `step` with the details that are new, and with the flows from `first` on, which it drops.
 */
static void draw(struct slices *slices, struct step *step, struct details *details, GArray *flows,
		 unsigned first)
{
	struct argument arguments[DETAIL_COUNT];

	if (details->unwritten) {
		step->argument_count =
			details_take(details, slices->canvas, slices->keys, arguments);
		step->arguments = arguments;
	}
	step->flow_count = flows->len - first;
	if (step->flow_count)
		step->flows = &g_array_index(flows, uint64_t, first);
	canvas_draw(slices->canvas, step);
	step->arguments = NULL;
	if (step->flow_count)
		g_array_set_size(flows, first);
}

static void draw_waiting_begin(struct slices *slices)
{
	if (slices->waiting)
		draw(slices, &slices->begin, &slices->waiting->details, slices->starting_flows, 0);
	slices->waiting = NULL;
}

static void enter(struct slices *slices, const struct event *event)
{
	draw_waiting_begin(slices);
	if (event->frame->depth >= slices->calls->len)
		g_array_set_size(slices->calls, event->frame->depth + 1);

	struct call *call = call_of(slices, event->frame);
	details_reset(&call->details);
	if (event->frame->site)
		details_add(&call->details, event);
	call->first_flow = slices->ending_flows->len;
	slices->begin =
		canvas_begin(slices->canvas, slices->track, event->time, event->frame->region);
	slices->waiting = call;
}

static void leave(struct slices *slices, const struct event *event)
{
	const struct region *region = event->frame->region;
	struct call *call = call_of(slices, event->frame);
	struct step end = { STEP_END, slices->track, event->time };
	bool instant = region->paradigm == OTF2_PARADIGM_USER &&
		       region->role == OTF2_REGION_ROLE_ARTIFICIAL && slices->waiting &&
		       event->time == slices->begin.time;

	if (event->leave.inferred)
		details_add(&call->details, event);
	if (instant)
		slices->begin.type = STEP_INSTANT;
	draw_waiting_begin(slices);
	if (!instant)
		draw(slices, &end, &call->details, slices->ending_flows, call->first_flow);
}

/* A flow that has no call of its own to hold on to gets a slice of no length. */
static void draw_mark(struct slices *slices, const struct event *event, enum flow_side side,
		      uint64_t flow)
{
	static const char *const names[2][FLOW_SIDES] = { { "flow begin", "flow end" },
							  { "send", "receive" } };
	bool is_message = event->kind != EVENT_PARAMETER;
	struct step begin = { STEP_BEGIN, slices->track, event->time,
			      canvas_lasting_label(slices->canvas, names[is_message][side]),
			      canvas_lasting_label(slices->canvas, is_message ? "mpi" : "flow") };
	struct step end = { STEP_END, slices->track, event->time };
	unsigned first_ending = slices->ending_flows->len;
	struct details details;

	draw_waiting_begin(slices);
	details_reset(&details);
	details_add(&details, event);
	if (flow)
		g_array_append_val(
			side == FLOW_START ? slices->starting_flows : slices->ending_flows, flow);
	draw(slices, &begin, &details, slices->starting_flows, 0);
	draw(slices, &end, &details, slices->ending_flows, first_ending);
}

static void add_flow_end(struct slices *slices, const struct event *event, enum flow_side side)
{
	uint64_t flow = flows_take(slices->flows, event, side);
	bool in_own_call = event->frame && (flows_is_launch(event) ||
					    (event->kind != EVENT_PARAMETER &&
					     event->frame->region->activity == ACTIVITY_MPI));

	if (!in_own_call || (side == FLOW_START && !slices->waiting)) {
		draw_mark(slices, event, side, flow);
		return;
	}
	details_add(&call_of(slices, event->frame)->details, event);
	if (flow)
		g_array_append_val(
			side == FLOW_START ? slices->starting_flows : slices->ending_flows, flow);
}

static void draw_pause(struct slices *slices, const struct event *event)
{
	const char *name =
		event->kind == EVENT_RECORDING_OFF ? "recording paused" : "recording resumed";
	struct step instant = { STEP_INSTANT, slices->track, event->time,
				canvas_lasting_label(slices->canvas, name),
				canvas_lasting_label(slices->canvas, "tracerun") };

	draw_waiting_begin(slices);
	canvas_draw(slices->canvas, &instant);
}

void slices_add(struct slices *slices, const struct event *event)
{
	if (event->kind == EVENT_ENTER)
		enter(slices, event);
	else if (event->kind == EVENT_LEAVE)
		leave(slices, event);
	else if (event->kind == EVENT_RECORDING_OFF || event->kind == EVENT_RECORDING_ON)
		draw_pause(slices, event);
	else if (flows_side(event) != FLOW_NONE)
		add_flow_end(slices, event, flows_side(event));
	else if (event->frame && event->kind != EVENT_PARAMETER)
		details_add(&call_of(slices, event->frame)->details, event);
}
