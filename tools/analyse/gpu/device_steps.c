#include "tools/analyse/gpu/device_steps.h"

void device_steps_init(struct device_steps *steps, const struct run *run)
{
	*steps = (struct device_steps){ sorter_new(sizeof(struct device_step)), run,
					g_str_has_prefix(run->trace->creator, "tracerun") };
}

void device_steps_clear(struct device_steps *steps)
{
	sorter_free(steps->sorter);
}

static void add(struct device_steps *steps, enum device_step_type type, uint64_t time,
		struct device_step step)
{
	step.key = (struct sort_key){
		run_location(steps->run, step.location)->process->index,
		MIN(time, UINT64_MAX / DEVICE_STEP_TYPES - 1) * DEVICE_STEP_TYPES + type
	};
	sorter_add(steps->sorter, &step);
}

static void add_on_stream(struct device_steps *steps, const struct event *event)
{
	const struct frame *frame = event->frame;

	if (frame->depth)
		return;
	if (event->kind == EVENT_ENTER) {
		steps->launch = UNKNOWN;
		steps->bytes = 0;
	} else if (event->kind == EVENT_COPY) {
		steps->bytes = event->copy.bytes;
	} else if (event->kind == EVENT_PARAMETER &&
		   g_str_equal(event->parameter.name, PARAMETER_LAUNCHED)) {
		steps->launch = event->parameter.value;
	} else if (event->kind == EVENT_LEAVE) {
		struct device_step step = { .launch = steps->launch,
					    .bytes = steps->bytes,
					    .location = event->location->index,
					    .node = frame->tag };

		add(steps, DEVICE_WORK_BEGINS, frame->entered, step);
		add(steps,
		    event->time > frame->entered ? DEVICE_WORK_ENDS : DEVICE_INSTANT_WORK_ENDS,
		    event->time, step);
	}
}

void device_steps_end_thread(struct device_steps *steps)
{
	struct device_step step = { .location = steps->wait.location, .node = steps->wait_node };

	if (steps->wait.end > steps->wait.begin) {
		add(steps, DEVICE_WAIT_BEGINS, steps->wait.begin, step);
		add(steps, DEVICE_WAIT_ENDS, steps->wait.end, step);
	}
	steps->wait = (struct moment){ 0 };
}

static void add_wait(struct device_steps *steps, const struct event *event)
{
	const struct frame *frame = event->frame;

	if (!steps->wait.end || frame->waiting_since >= steps->wait.end) {
		device_steps_end_thread(steps);
		steps->wait.begin = frame->waiting_since;
	}
	steps->wait.end = event->time;
	steps->wait.location = event->location->index;
	steps->wait_node = frame->tag;
}

static void add_on_host(struct device_steps *steps, const struct event *event)
{
	const struct call_node *node = run_node(steps->run, event);
	enum call_kind kind = node->place->kind;
	struct device_step launch = { .launch = UNKNOWN,
				      .location = event->location->index,
				      .node = node->id };

	if (node->activity != ACTIVITY_GPU || node->parent->activity == ACTIVITY_GPU)
		return;
	if (event->kind == EVENT_PARAMETER &&
	    g_str_equal(event->parameter.name, PARAMETER_LAUNCH)) {
		launch.launch = event->parameter.value;
		add(steps, DEVICE_LAUNCH, event->frame->entered, launch);
	}
	if (event->kind != EVENT_LEAVE)
		return;
	if (!steps->has_launch_ids && (kind == CALL_DEVICE_LAUNCH || kind == CALL_DEVICE_COPY))
		add(steps, DEVICE_LAUNCH, event->frame->entered, launch);
	if (kind >= CALL_DEVICE_COPY)
		add_wait(steps, event);
}

void device_steps_add(struct device_steps *steps, const struct event *event)
{
	if (event->frame && location_is_stream(event->location))
		add_on_stream(steps, event);
	else if (event->frame)
		add_on_host(steps, event);
}

void device_steps_share(struct device_steps *steps, struct share *share)
{
	struct device_step step;

	while (delivery_next_of(&share->delivery, steps->sorter, &step, sizeof step)) {
		if (!share_receives(share))
			continue;
		share_node_id(share, &step.node);
		sorter_add(steps->sorter, &step);
	}
}
