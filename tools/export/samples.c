#include "tools/export/samples.h"

static const struct calling_context *shared_frame(const struct calling_context *a,
						  const struct calling_context *b)
{
	while (a && b && a != b) {
		if (a->index > b->index)
			a = a->parent;
		else
			b = b->parent;
	}
	return a == b ? a : NULL;
}

static void show_stack(struct samples *samples, const struct calling_context *stack, uint64_t time)
{
	const struct calling_context *shared = shared_frame(samples->open, stack);
	g_autoptr(GSList) entered = NULL;

	for (; samples->open != shared; samples->open = samples->open->parent)
		canvas_draw(samples->canvas, &(struct step){ STEP_END, &samples->track, time });
	for (const struct calling_context *frame = stack; frame != shared; frame = frame->parent)
		entered = g_slist_prepend(entered, (void *)frame->region);
	for (const GSList *region = entered; region; region = region->next) {
		struct step begin =
			canvas_begin(samples->canvas, &samples->track, time, region->data);

		begin.category = canvas_lasting_label(samples->canvas, "sample");
		canvas_draw(samples->canvas, &begin);
	}
	samples->open = stack;
}

static void start_track(struct samples *samples, const struct location *location)
{
	g_autofree char *name = g_strconcat(location->name, " (samples)", NULL);

	samples->track.process = canvas_process_id(location->process);
	samples->track.name = canvas_label(samples->canvas, name);
	canvas_add_track(samples->canvas, &samples->track);
}

void samples_add(struct samples *samples, const struct event *event)
{
	uint64_t gap = event->time - samples->last, weight = MIN(event->sample.weight, gap);

	if (!samples->track.id)
		start_track(samples, event->location);
	if (!samples->open || gap - weight > weight) {
		samples_finish(samples);
		samples->last = event->time - weight;
	}
	show_stack(samples, event->sample.context, samples->last);
	samples->last = event->time;
}

void samples_finish(struct samples *samples)
{
	show_stack(samples, NULL, samples->last);
}
