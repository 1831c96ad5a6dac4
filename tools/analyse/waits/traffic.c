#include "tools/analyse/waits/traffic.h"

#include "tools/analyse/causes/critical_path.h"
#include "tools/analyse/profile/timeline.h"
#include "tools/analyse/waits/waits.h"
#include "tools/match/messages.h"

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

struct traffic *traffic_new(struct analysis *analysis)
{
	struct traffic *traffic = g_new0(struct traffic, 1);

	traffic->analysis = analysis;
	traffic->links = g_hash_table_new_full(hash_link, same_link, g_free, NULL);
	traffic->messages = messages_new(analysis->trace);
	return traffic;
}

void traffic_free(struct traffic *traffic)
{
	messages_free(traffic->messages);
	g_hash_table_unref(traffic->links);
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
		link = g_memdup2(&wanted, sizeof(wanted));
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

static void find_wait(struct analysis *analysis, enum wait_kind kind,
		      const struct message_end *waiter, const struct message_end *cause)
{
	if (!waiter->left || cause->posted <= waiter->entered ||
	    calltree_node(analysis->tree, waiter->completing_tag)->place->kind == CALL_MPI_POLL)
		return;
	/* A send that ended before the receive began was buffered, and did not wait for it. */
	if (kind == WAIT_LATE_RECEIVER && cause->posted >= waiter->left)
		return;

	/* A message that seems to arrive before it left shows only that the clocks disagree. */
	if (cause->posted >
	    waiter->left + waits_clock_doubt(analysis, waiter->location, cause->location))
		return;

	struct wait wait = {
		.kind = kind,
		.moment = { waiter->entered, MIN(cause->posted, waiter->left), waiter->location },
		.node = waiter->completing_tag,
		.cause = cause->location,
		.cause_node = cause->posting_tag,
	};
	waits_offer(analysis->waits, &wait);
	critical_path_depend(analysis->critical_path, waiter->location, wait.moment.end,
			     cause->location, wait.moment.end);
}

static void take_message(const struct message *message, void *data)
{
	struct traffic *traffic = data;
	struct analysis *analysis = traffic->analysis;
	const struct selection *selection = analysis->selection;
	const struct message_end *first = message->send ? message->send : message->receive;

	if (selection_covers(selection, first->time) &&
	    (selection_has(selection, message->sender) ||
	     selection_has(selection, message->receiver)))
		count_message(traffic, message);
	if (!message->send || !message->receive)
		return;
	if (analysis->timeline)
		timeline_add_message(analysis->timeline, message);
	find_wait(analysis, WAIT_LATE_SENDER, message->receive, message->send);
	find_wait(analysis, WAIT_LATE_RECEIVER, message->send, message->receive);
}

bool traffic_finish(struct traffic *traffic, GError **error)
{
	return messages_match(traffic->messages, take_message, traffic, error);
}
