#include "tools/export/flows.h"

#include "tools/base/message.h"
#include "tools/base/sorter.h"
#include "tools/base/text.h"
#include "tools/export/relay.h"
#include "tools/match/messages.h"

/* Its key is a location's index and a time. */
struct flow_end {
	struct sort_key key;
	uint64_t id;
};

/* An end of an annotated flow or a launch. Its key is the process with which of those it is, then
 * the time, with starts before ends. */
struct mark {
	struct sort_key key;
	uint64_t value;
	struct sort_key place;
};

/* An event of a message, with its call, on its way to the second thread. */
struct kept_event {
	struct event event;
	struct frame frame;
};

struct flows {
	const struct export_request *request;
	struct sorter *ends[FLOW_SIDES];
	const struct flow_end *next[FLOW_SIDES];
	uint64_t count, backward;

	/* While pairing. The relay takes kept events to `messages`, and then flows to `ends`. */
	struct relay *relay;
	struct buffer batch;
	struct messages *messages;
	struct sorter *marks;
};

enum flow_side flows_side(const struct event *event)
{
	if (event->kind == EVENT_SEND)
		return FLOW_START;
	if (event->kind == EVENT_RECEIVE)
		return FLOW_END;
	if (event->kind != EVENT_PARAMETER)
		return FLOW_NONE;
	if (g_str_equal(event->parameter.name, PARAMETER_FLOW_BEGIN) ||
	    g_str_equal(event->parameter.name, PARAMETER_LAUNCH))
		return FLOW_START;
	return g_str_equal(event->parameter.name, PARAMETER_FLOW_END) ||
			       g_str_equal(event->parameter.name, PARAMETER_LAUNCHED)
		       ? FLOW_END
		       : FLOW_NONE;
}

bool flows_is_launch(const struct event *event)
{
	return event->kind == EVENT_PARAMETER &&
	       g_str_has_prefix(event->parameter.name, PARAMETER_LAUNCH);
}

/* ---- Pairing */

static bool selected(const struct flows *flows, struct sort_key place)
{
	const struct location *location = flows->request->trace->locations->pdata[place.major];

	return selection_covers(flows->request->selection, place.minor) &&
	       selection_has(flows->request->selection, location->process);
}

static void sort_ends(struct buffer *batch, void *data)
{
	const struct flow_end *ends = (const struct flow_end *)batch->bytes;
	struct flows *flows = data;

	for (size_t i = 0; i < batch->used / sizeof *ends; i++)
		sorter_add(flows->ends[i % FLOW_SIDES], &ends[i]);
}

static void add_flow(struct flows *flows, struct sort_key start, struct sort_key end)
{
	if (!selected(flows, start) || !selected(flows, end))
		return;
	/* Viewers sort by time, then by place in the file, and must meet the start first. */
	if (end.minor < start.minor || (end.minor == start.minor && end.major < start.major)) {
		flows->backward++;
		return;
	}

	uint64_t id = ++flows->count;
	struct flow_end ends[FLOW_SIDES] = { { start, id }, { end, id } };
	buffer_add(&flows->batch, ends, sizeof ends);
	relay_pass_if_full(flows->relay, &flows->batch);
}

static void add_message(const struct message *message, void *flows)
{
	const struct message_end *send = message->send, *receive = message->receive;

	if (send && receive)
		add_flow(flows, (struct sort_key){ send->location, send->time },
			 (struct sort_key){ receive->location, receive->time });
}

static void pair_marks(struct flows *flows)
{
	g_autoptr(GHashTable) started =
		g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);

	for (const struct mark *mark; (mark = sorter_next(flows->marks));) {
		if (mark->key.minor % FLOW_SIDES == FLOW_START) {
			struct mark *kept = g_memdup(mark, sizeof *mark);

			g_hash_table_replace(started, &kept->value, kept);
			continue;
		}

		const struct mark *start = g_hash_table_lookup(started, &mark->value);
		if (start && start->key.major == mark->key.major)
			add_flow(flows, start->place, mark->place);
		g_hash_table_remove(started, &mark->value);
	}
}

/* ---- Collecting */

static void sort_messages(struct buffer *batch, void *messages)
{
	struct kept_event *kept = (struct kept_event *)batch->bytes;

	for (size_t i = 0; i < batch->used / sizeof *kept; i++) {
		struct event *event = &kept[i].event;

		if (event->frame)
			event->frame = &kept[i].frame;
		messages_add(messages, event);
		/* An arrow does not depend on when the call returns, so it may do so at once. */
		event->kind = EVENT_LEAVE;
		if (event->frame)
			messages_add(messages, event);
	}
}

static void keep_message_event(struct flows *flows, const struct event *event)
{
	struct kept_event *kept = (struct kept_event *)buffer_reserve(&flows->batch, sizeof *kept);

	kept->event = *event;
	if (event->frame)
		kept->frame = *event->frame;
	flows->batch.used += sizeof *kept;
	relay_pass_if_full(flows->relay, &flows->batch);
}

static void keep_mark(struct flows *flows, const struct event *event)
{
	const struct location *location = event->location;
	struct mark mark = {
		.key = { 2 * (uint64_t)location->process->index + flows_is_launch(event),
			 event->time * FLOW_SIDES + flows_side(event) },
		.value = event->parameter.value,
		.place = { location->index, event->time },
	};

	sorter_add(flows->marks, &mark);
}

static void collect(const struct event *event, void *flows)
{
	if (event->kind >= EVENT_SEND && event->kind <= EVENT_REQUEST_CANCELLED)
		keep_message_event(flows, event);
	else if (event->kind == EVENT_PARAMETER && flows_side(event) != FLOW_NONE)
		keep_mark(flows, event);
}

static bool collect_all(struct flows *flows, struct progress *bar, GError **error)
{
	struct trace *trace = flows->request->trace;
	bool read = true;

	flows->relay = relay_start(sort_messages, flows->messages);
	/* Both ends of a pair that is drawn are selected, so other processes cannot shift it. */
	for (unsigned i = 0; read && i < trace->locations->len; i++) {
		const struct location *location = trace->locations->pdata[i];

		if (selection_has(flows->request->selection, location->process))
			read = events_read(trace, location, collect, flows, bar, NULL, error);
	}
	relay_finish(flows->relay, &flows->batch);
	return read;
}

static bool pair_all(struct flows *flows, GError **error)
{
	const struct trace *trace = flows->request->trace;
	struct progress *bar = progress_start("pairing messages", trace->file_bytes);

	flows->messages = messages_new(trace);
	flows->marks = sorter_new(sizeof(struct mark));

	bool paired = collect_all(flows, bar, error);
	if (paired) {
		flows->relay = relay_start(sort_ends, flows);
		pair_marks(flows);
		paired = sorter_check(flows->marks, error) &&
			 messages_match(flows->messages, add_message, flows, error);
		relay_finish(flows->relay, &flows->batch);
	}
	sorter_free(flows->marks);
	messages_free(flows->messages);
	progress_finish(bar);
	return paired;
}

struct flows *flows_find(const struct export_request *request, GError **error)
{
	struct flows *flows = g_new0(struct flows, 1);
	const struct trace *trace = request->trace;

	flows->request = request;
	for (int side = 0; side < FLOW_SIDES; side++)
		flows->ends[side] = sorter_new(sizeof(struct flow_end));
	if ((trace->ranks->len || trace->has_parameters) && !pair_all(flows, error)) {
		flows_finish(flows, NULL);
		return NULL;
	}
	for (int side = 0; side < FLOW_SIDES; side++)
		flows->next[side] = sorter_next(flows->ends[side]);
	if (flows->backward) {
		g_autofree char *count = text_count(flows->backward);

		message("messages with no arrow, since the trace's clocks show them received no "
			"later than sent: %s",
			count);
	}
	return flows;
}

/* ---- Handing out */

uint64_t flows_take(struct flows *flows, const struct event *event, enum flow_side side)
{
	const struct flow_end *end = flows->next[side];

	if (!end || end->key.major != event->location->index || end->key.minor != event->time)
		return 0;

	uint64_t id = end->id;
	flows->next[side] = sorter_next(flows->ends[side]);
	return id;
}

bool flows_finish(struct flows *flows, GError **error)
{
	bool worked = true;

	for (int side = 0; side < FLOW_SIDES; side++) {
		worked = worked && sorter_check(flows->ends[side], error);
		sorter_free(flows->ends[side]);
	}
	g_free(flows);
	return worked;
}
