#include "tools/export/window.h"

struct window {
	const struct selection *selection;
	event_handler *handle;
	void *data;
	bool reached;
	GHashTable *earlier_values; /* From a metric to its latest event before the window. */
};

static void deliver_at_start(const struct window *window, struct event event)
{
	event.time = window->selection->from;
	window->handle(&event, window->data);
}

static void deliver_earlier_value(void *metric, void *event, void *window)
{
	deliver_at_start(window, *(struct event *)event);
}

/* `first` is the first event at or after the window's start. */
static void reach(struct window *window, const struct event *first)
{
	struct frame *innermost = first->frame;

	window->reached = true;
	g_hash_table_foreach(window->earlier_values, deliver_earlier_value, window);
	if (!innermost)
		return;

	struct frame *end = first->kind == EVENT_ENTER ? innermost : innermost + 1;
	for (struct frame *frame = innermost - innermost->depth; frame < end; frame++)
		deliver_at_start(window, (struct event){ EVENT_ENTER, 0, first->location, frame });
}

static void filter_event(const struct event *event, void *data)
{
	struct window *window = data;
	const struct selection *selection = window->selection;

	if (event->time < selection->from) {
		if (event->kind == EVENT_METRIC) {
			struct event *kept = g_memdup(event, sizeof *event);

			kept->frame = NULL;
			g_hash_table_insert(window->earlier_values, (void *)event->metric.metric,
					    kept);
		}
		return;
	}
	if (!window->reached)
		reach(window, event);
	if (event->time <= selection->to) {
		window->handle(event, window->data);
	} else if (event->kind == EVENT_LEAVE && event->frame->entered <= selection->to) {
		struct event cut = { EVENT_LEAVE, selection->to, event->location, event->frame };

		window->handle(&cut, window->data);
	}
}

bool window_read(const struct export_request *request, const struct location *location,
		 event_handler *handle, void *data, struct progress *bar, GError **error)
{
	const struct selection *selection = request->selection;

	if (selection->from == 0 && selection->to == UINT64_MAX)
		return events_read(request->trace, location, handle, data, bar, NULL, error);

	g_autoptr(GHashTable) earlier_values = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct window window = { selection, handle, data, false, earlier_values };
	return events_read(request->trace, location, filter_event, &window, bar, NULL, error);
}

struct progress *window_progress(const struct export_request *request)
{
	const GPtrArray *locations = request->trace->locations;
	uint64_t bytes = 0;

	for (unsigned i = 0; i < locations->len; i++) {
		const struct location *location = locations->pdata[i];

		if (selection_has(request->selection, location->process))
			bytes += location->file_bytes;
	}
	return progress_start("exporting", bytes);
}
