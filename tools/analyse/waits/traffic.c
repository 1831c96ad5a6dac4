#include "tools/analyse/waits/traffic.h"

#include "tools/match/messages.h"

enum {
	MOST_UNRECEIVED_PER_PROCESS = 16
};

static guint hash_link(const void *key)
{
	const struct traffic_link *link = key;

	return link->sender->index * 65599 + link->receiver->index;
}

static gboolean same_link(const void *left, const void *right)
{
	const struct traffic_link *a = left, *b = right;

	return a->sender == b->sender && a->receiver == b->receiver;
}

struct traffic *traffic_new(struct waits *waits, struct dependencies *dependencies,
			    struct timeline *timeline)
{
	struct run *run = waits->run;
	struct traffic *traffic = g_new0(struct traffic, 1);

	traffic->run = run;
	traffic->waits = waits;
	traffic->dependencies = dependencies;
	traffic->timeline = timeline;
	traffic->unreceived = g_array_new(FALSE, FALSE, sizeof(struct lone_send));
	traffic->unreceived_by_process = g_new0(uint8_t, run->trace->processes->len);
	traffic->links = g_hash_table_new_full(hash_link, same_link, g_free, NULL);
	traffic->messages = messages_new(run->trace);
	return traffic;
}

void traffic_free(struct traffic *traffic)
{
	messages_free(traffic->messages);
	g_hash_table_unref(traffic->links);
	g_array_unref(traffic->unreceived);
	g_free(traffic->unreceived_by_process);
	g_free(traffic);
}

void traffic_add(struct traffic *traffic, const struct event *event)
{
	messages_add(traffic->messages, event);
}

static void count_message(struct traffic *traffic, const struct message *message)
{
	struct traffic_link wanted = { message->sender, message->receiver };
	struct traffic_link *link = g_hash_table_lookup(traffic->links, &wanted);

	if (!link) {
		link = g_memdup(&wanted, sizeof(wanted));
		g_hash_table_add(traffic->links, link);
	}
	link->messages++;
	link->bytes += message->bytes;
	sizes_add(traffic->sizes, message->bytes);
	traffic->lone_sends += !message->receive;
	traffic->lone_receives += !message->send;
	traffic->backwards +=
		message->send && message->receive && message->receive->time < message->send->posted;
}

/* `call` is the time of the waiter's call, which has that `node`. */
static void depend(struct traffic *traffic, enum wait_kind kind, struct moment call, uint32_t node,
		   const struct message_end *cause)
{
	struct wait wait = { kind,
			     { call.begin, MIN(cause->posted, call.end), call.location },
			     node,
			     cause->location,
			     cause->posting_tag };

	if (wait.moment.end > wait.moment.begin)
		waits_offer(traffic->waits, &wait);
	dependencies_add(traffic->dependencies, &wait);
}

static void find_waits(struct traffic *traffic, const struct message_end *send,
		       const struct message_end *receive)
{
	uint64_t doubt = wait_clock_doubt(traffic->run, send->location, receive->location);

	if (send->posted > receive->probe_entered && send->posted <= receive->probe_left)
		depend(traffic, WAIT_LATE_SENDER,
		       (struct moment){ receive->probe_entered, receive->probe_left,
					receive->location },
		       receive->probe_tag, send);
	/* A message that seems to arrive before it left shows only that the clocks disagree. */
	else if (receive->left && send->posted <= receive->left + doubt)
		depend(traffic, WAIT_LATE_SENDER,
		       (struct moment){ receive->entered, receive->left, receive->location },
		       receive->completing_tag, send);
	/* A send that ended before the receive began was buffered, and did not wait for it. */
	if (receive->posted > send->entered && receive->posted < send->left)
		depend(traffic, WAIT_LATE_RECEIVER,
		       (struct moment){ send->entered, send->left, send->location },
		       send->completing_tag, receive);
}

static void note_unreceived(struct traffic *traffic, const struct message *message)
{
	uint8_t *count = &traffic->unreceived_by_process[message->receiver->index];
	struct lone_send send = { message->sender, message->receiver, message->communicator,
				  message->tag, message->send->left };

	if (*count == MOST_UNRECEIVED_PER_PROCESS)
		return;
	++*count;
	g_array_append_val(traffic->unreceived, send);
}

static void take_message(const struct message *message, void *data)
{
	struct traffic *traffic = data;
	struct run *run = traffic->run;
	const struct selection *selection = run->selection;
	const struct message_end *first = message->send ? message->send : message->receive;

	if (selection_covers(selection, first->time) &&
	    (selection_has(selection, message->sender) ||
	     selection_has(selection, message->receiver)))
		count_message(traffic, message);
	if (message->send && !message->receive)
		note_unreceived(traffic, message);
	if (!message->send || !message->receive)
		return;
	if (traffic->timeline)
		timeline_add_message(traffic->timeline, message);
	find_waits(traffic, message->send, message->receive);
}

bool traffic_finish(struct traffic *traffic, GError **error)
{
	return messages_match(traffic->messages, take_message, traffic, error);
}

static void translate_tags(struct message_end *end, void *share)
{
	share_node_id(share, &end->posting_tag);
	share_node_id(share, &end->completing_tag);
	share_node_id(share, &end->probe_tag);
}

void traffic_share(struct traffic *traffic, struct share *share)
{
	messages_deliver(traffic->messages, &share->delivery, translate_tags, share);
}
