#include "tools/export/samples.h"

enum {
	PAUSE_IN_USUAL_GAPS = 4,
	GAPS_AVERAGED = 4
};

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
	uint64_t gap = event->time - samples->last, usual = samples->usual_gap;

	if (!samples->track.id) {
		start_track(samples, event->location);
	} else if (!usual) {
		samples->usual_gap = gap;
	} else {
		if (gap / PAUSE_IN_USUAL_GAPS > usual) {
			samples_finish(samples);
			gap = usual * PAUSE_IN_USUAL_GAPS;
		}
		samples->usual_gap = (usual * (GAPS_AVERAGED - 1) + gap) / GAPS_AVERAGED;
	}
	show_stack(samples, event->sample, event->time);
	samples->last = event->time;
}

void samples_finish(struct samples *samples)
{
	show_stack(samples, NULL, MIN(samples->last + samples->usual_gap, samples->latest_end));
}
