#include "tools/export/timeline.h"

#include "tools/base/message.h"
#include "tools/base/text.h"
#include "tools/export/counters.h"
#include "tools/export/kernel.h"
#include "tools/export/samples.h"
#include "tools/export/slices.h"
#include "tools/export/window.h"

enum {
	VIEWER_STEPS = 20000000, /* About what fits in the 2 GB that a browser gives Perfetto. */
	VIEWER_DEPTH = 512
};

struct timeline {
	const struct export_request *request;
	struct output output;
	struct canvas canvas;
	struct counters *counters;
	struct slices *slices;

	/* Of the location being read. Its track is announced at its first use. */
	struct track thread;
	struct samples samples;
	struct kernel_tracks kernel;
};

static bool spans_hosts(const struct trace *trace)
{
	for (unsigned i = 1; i < trace->processes->len; i++) {
		const struct process *a = trace->processes->pdata[i - 1];
		const struct process *b = trace->processes->pdata[i];

		if (!g_str_equal(a->host, b->host))
			return true;
	}
	return false;
}

static void draw_processes(struct timeline *timeline)
{
	const struct trace *trace = timeline->request->trace;
	bool with_host = spans_hosts(trace);

	for (unsigned i = 0; i < trace->processes->len; i++) {
		const struct process *process = trace->processes->pdata[i];
		g_autofree char *name =
			g_strjoin(" on ", process->label, with_host ? process->host : NULL, NULL);

		if (selection_has(timeline->request->selection, process))
			canvas_add_process(&timeline->canvas, process, name);
	}
}

static void start_thread(struct timeline *timeline, const struct location *location)
{
	uint32_t process = canvas_process_id(location->process);

	timeline->thread = (struct track){
		.id = location->thread == 0 ? process : 0,
		.process = process,
		.name = canvas_label(&timeline->canvas, location->name),
	};
	canvas_add_track(&timeline->canvas, &timeline->thread);
}

static void draw_event(const struct event *event, void *data)
{
	struct timeline *timeline = data;

	if (kernel_tracks_add(&timeline->kernel, event))
		return;
	if (event->kind == EVENT_METRIC) {
		counters_add(timeline->counters, event);
	} else if (event->kind == EVENT_SAMPLE) {
		samples_add(&timeline->samples, event);
	} else {
		if (!timeline->thread.id)
			start_thread(timeline, event->location);
		slices_add(timeline->slices, event);
	}
}

static bool draw_locations(struct timeline *timeline, GError **error)
{
	const struct export_request *request = timeline->request;
	struct progress *bar = window_progress(request);
	bool read = true;

	for (unsigned i = 0; read && i < request->trace->locations->len; i++) {
		const struct location *location = request->trace->locations->pdata[i];

		if (!selection_has(request->selection, location->process) ||
		    timeline->output.failure)
			continue;
		timeline->thread.id = 0;
		timeline->samples = (struct samples){ &timeline->canvas, request->selection->from };
		timeline->kernel =
			(struct kernel_tracks){ &timeline->canvas, request->selection->from };
		read = window_read(request, location, draw_event, timeline, bar, error);
		samples_finish(&timeline->samples);
		kernel_tracks_finish(&timeline->kernel);
	}
	progress_finish(bar);
	return read;
}

static void warn_of_size(const struct timeline *timeline)
{
	const struct selection *selection = timeline->request->selection;
	const struct sink *sink = timeline->canvas.sink;
	double excess = MAX((double)timeline->canvas.steps / VIEWER_STEPS,
			    (double)timeline->output.bytes / (double)sink->viewer_bytes);
	uint64_t span = selection_overlap(selection, 0, timeline->request->trace->duration);
	double fitting_end = (double)selection->from + (double)span / MAX(excess, 1);
	g_autofree char *steps = text_count(timeline->canvas.steps);
	g_autofree char *bytes = text_bytes(timeline->output.bytes);

	if (excess > 1)
		message("%s events in %s are probably too much for a viewer in a browser; narrow "
			"the export with --ranks, or with --from and --to (try --to %.6g)",
			steps, bytes, fitting_end / NANOSECONDS_PER_SECOND);
	if (slices_deepest(timeline->slices) > VIEWER_DEPTH)
		message("calls nest %u deep, and Perfetto shows only %d levels; to see the rest, "
			"record with a filter that leaves out the recursive function",
			slices_deepest(timeline->slices), VIEWER_DEPTH);
}

bool timeline_export(const struct export_request *request, struct sink *sink, GError **error)
{
	struct timeline timeline = { request };

	if (!output_open(&timeline.output, request->path, error))
		return false;

	struct flows *flows = flows_find(request, error);
	if (!flows)
		return output_close(&timeline.output, false, error);

	canvas_start(&timeline.canvas, sink, &timeline.output, request->trace);
	timeline.counters = counters_new(&timeline.canvas);
	timeline.slices = slices_new(&timeline.canvas, &timeline.thread, flows);
	draw_processes(&timeline);
	bool complete = draw_locations(&timeline, error);
	canvas_finish(&timeline.canvas);

	complete = flows_finish(flows, complete ? error : NULL) && complete;
	complete = output_close(&timeline.output, complete, error);
	if (complete)
		warn_of_size(&timeline);
	slices_free(timeline.slices);
	counters_free(timeline.counters);
	return complete;
}
