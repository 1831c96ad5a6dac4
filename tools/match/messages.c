#include "tools/match/messages.h"

#include "tools/match/channels.h"

enum {
	RECEIVES_PER_PROBE = 8
};

struct half {
	struct channel_end head; /* Its key is the time of posting, and the order of posting. */
	struct message_end end;
	uint64_t bytes;
	uint64_t known_since; /* The end of its thread's latest gap, or 0. */
};

/* A half that awaits its completion. */
struct request {
	uint64_t id;
	struct half half;
};

/* A half that was completed in a call that has not returned yet. */
struct completed {
	uint32_t depth;
	struct half half;
};

struct messages {
	const struct trace *trace;
	struct sorter *halves;
	uint64_t postings;
	const struct location *location; /* Whose requests these are. */
	GHashTable *requests;
	struct {
		const struct location *location;
		uint64_t end;
	} gap; /* The latest. */
	GArray *completed;
	struct message_end probe;   /* The latest blocking probe, */
	unsigned receives_to_probe; /* and how many more receives it may have waited for. */
};

struct messages *messages_new(const struct trace *trace)
{
	struct messages *messages = g_new0(struct messages, 1);

	messages->trace = trace;
	messages->halves = sorter_new(sizeof(struct half));
	messages->requests = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
	messages->completed = g_array_new(FALSE, FALSE, sizeof(struct completed));
	return messages;
}

void messages_free(struct messages *messages)
{
	if (!messages)
		return;
	sorter_free(messages->halves);
	g_hash_table_unref(messages->requests);
	g_array_unref(messages->completed);
	g_free(messages);
}

/* ---- Collecting */

static struct half post(struct messages *messages, const struct event *event)
{
	const struct frame *frame = event->frame;
	uint64_t posted = frame ? frame->entered : event->time;

	/* EZTrace and others have records outside any MPI call. */
	if (frame && frame->region->activity != ACTIVITY_MPI)
		posted = event->time;
	return (struct half){
		.head.key = { posted, messages->postings++ },
		.known_since = messages->gap.location == event->location ? messages->gap.end : 0,
		.end = { .posted = posted,
			 .location = event->location->index,
			 .posting_tag = frame ? frame->tag : 0 },
	};
}

static void address(struct half *half, const struct event *event)
{
	uint32_t self = event->location->process->index, peer = event->message.peer->index;

	half->head.is_send = event->kind == EVENT_SEND;
	half->head.channel = (struct channel_id){
		.communicator = event->message.communicator->index,
		.sender = half->head.is_send ? self : peer,
		.receiver = half->head.is_send ? peer : self,
		.tag = event->message.tag,
	};
	half->bytes = event->message.bytes;
	half->end.time = event->time;
}

static void complete(struct messages *messages, const struct half *half, const struct frame *frame)
{
	if (!frame || frame->region->activity != ACTIVITY_MPI) {
		sorter_add(messages->halves, half);
		return;
	}

	struct completed completed = { frame->depth, *half };
	completed.half.end.entered = frame->waiting_since;
	completed.half.end.completing_tag = frame_waiting_tag(frame);
	if (!half->head.is_send && messages->receives_to_probe &&
	    messages->probe.location == half->end.location) {
		completed.half.end.probe_entered = messages->probe.entered;
		completed.half.end.probe_left = messages->probe.left;
		completed.half.end.probe_tag = messages->probe.completing_tag;
		messages->receives_to_probe--;
	}
	g_array_append_val(messages->completed, completed);
}

/* A probe has no record, but waits for one of the messages that are received next. */
static void note_probe(struct messages *messages, const struct event *event)
{
	const struct frame *frame = event->frame;

	if (!g_str_equal(frame->region->name, "MPI_Probe") &&
	    !g_str_equal(frame->region->name, "MPI_Mprobe"))
		return;
	messages->probe = (struct message_end){ .entered = frame->waiting_since,
						.left = event->time,
						.location = event->location->index,
						.completing_tag = frame->tag };
	messages->receives_to_probe = RECEIVES_PER_PROBE;
}

static void leave_call(struct messages *messages, const struct event *event)
{
	GArray *list = messages->completed;
	guint first = list->len;

	while (first &&
	       g_array_index(list, struct completed, first - 1).depth == event->frame->depth)
		first--;
	for (guint i = first; i < list->len; i++) {
		struct half *half = &g_array_index(list, struct completed, i).half;

		half->end.left = event->time;
		sorter_add(messages->halves, half);
	}
	g_array_set_size(list, first);
}

/* A send counts even if its completion is never seen. A receive does not: it has no channel. */
static gboolean abandon_request(void *id, void *value, void *data)
{
	const struct request *request = value;

	if (request->half.head.is_send)
		sorter_add(((struct messages *)data)->halves, &request->half);
	return TRUE;
}

static void open_request(struct messages *messages, uint64_t id, const struct half *half)
{
	struct request *request = g_hash_table_lookup(messages->requests, &id);

	if (request) {
		abandon_request(&id, request, messages);
	} else {
		request = g_new(struct request, 1);
		request->id = id;
		g_hash_table_insert(messages->requests, &request->id, request);
	}
	request->half = *half;
}

/* Returns false if this location did not open it. */
static bool close_request(struct messages *messages, uint64_t id, struct half *half)
{
	const struct request *request = g_hash_table_lookup(messages->requests, &id);

	if (!request)
		return false;
	*half = request->half;
	return g_hash_table_remove(messages->requests, &id);
}

static void add_message_event(struct messages *messages, const struct event *event)
{
	uint64_t id = event->message.request;
	struct half half;

	if (event->location != messages->location)
		g_hash_table_foreach_remove(messages->requests, abandon_request, messages);
	messages->location = event->location;

	switch (event->kind) {
	case EVENT_SEND:
		half = post(messages, event);
		address(&half, event);
		if (id == UNKNOWN)
			complete(messages, &half, event->frame);
		else
			open_request(messages, id, &half);
		break;
	case EVENT_SEND_COMPLETE:
		if (close_request(messages, id, &half) && half.head.is_send)
			complete(messages, &half, event->frame);
		break;
	case EVENT_RECEIVE_POSTED:
		half = post(messages, event);
		open_request(messages, id, &half);
		break;
	case EVENT_RECEIVE:
		if (id == UNKNOWN || !close_request(messages, id, &half))
			half = post(messages, event);
		address(&half, event);
		complete(messages, &half, event->frame);
		break;
	default:
		close_request(messages, id, &half);
	}
}

void messages_add(struct messages *messages, const struct event *event)
{
	if (event->kind == EVENT_LEAVE && event->frame->region == messages->trace->unrecorded) {
		messages->gap.location = event->location;
		messages->gap.end = event->time;
	}
	if (event->kind == EVENT_LEAVE && messages->completed->len)
		leave_call(messages, event);
	else if (event->kind == EVENT_LEAVE && event->frame->region->activity == ACTIVITY_MPI)
		note_probe(messages, event);
	else if (event->kind >= EVENT_SEND && event->kind <= EVENT_REQUEST_CANCELLED)
		add_message_event(messages, event);
}

void messages_deliver(struct messages *messages, struct delivery *delivery,
		      void (*translate)(struct message_end *end, void *data), void *data)
{
	uint64_t earlier_postings = messages->postings;
	struct half half;

	g_hash_table_foreach_remove(messages->requests, abandon_request, messages);
	packet_sum(delivery->packet, &messages->postings);
	while (delivery_next_of(delivery, messages->halves, &half, sizeof half)) {
		if (!delivery_receives(delivery))
			continue;
		half.head.key.minor += earlier_postings;
		translate(&half.end, data);
		sorter_add(messages->halves, &half);
	}
}

/* ---- Matching */

struct matcher {
	const struct trace *trace;
	message_handler *handle;
	void *data;
};

static void hand_over(const void *sent, const void *received, void *data)
{
	const struct matcher *matcher = data;
	const struct half *send = sent, *receive = received, *either = send ?: receive;

	g_assert(either);

	struct message message = {
		.send = send ? &send->end : NULL,
		.receive = receive ? &receive->end : NULL,
		.sender = matcher->trace->processes->pdata[either->head.channel.sender],
		.receiver = matcher->trace->processes->pdata[either->head.channel.receiver],
		.communicator =
			matcher->trace->communicators->pdata[either->head.channel.communicator],
		.tag = either->head.channel.tag,
		.bytes = either->bytes,
	};

	matcher->handle(&message, matcher->data);
}

/* Whether the counterpart of `waiting` fell in the gap before `next`. Pairing the two would shift
 * every later pair. Ranks that both pause resume at about the same place, though not together. */
static bool has_lost_partner(const void *waiting, const void *next, void *data)
{
	const GPtrArray *processes = ((const struct matcher *)data)->trace->processes;
	const struct half *half = next;
	const struct process *sender = processes->pdata[half->head.channel.sender];
	const struct process *receiver = processes->pdata[half->head.channel.receiver];

	return ((const struct half *)waiting)->end.time < half->known_since &&
	       (half->head.is_send || !sender->was_paused || !receiver->was_paused);
}

bool messages_match(struct messages *messages, message_handler *handle, void *data, GError **error)
{
	static const struct channel_rules rules = { sizeof(struct half), hand_over,
						    has_lost_partner };

	g_hash_table_foreach_remove(messages->requests, abandon_request, messages);
	channels_match(messages->halves, &rules,
		       &(struct matcher){ messages->trace, handle, data });
	return sorter_check(messages->halves, error);
}
