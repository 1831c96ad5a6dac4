/* MPI does not always tell what a receive has received: not if its request was freed, nor in MPICH
 * if it was truncated or half of an MPI_Isendrecv. But messages of one sender, communicator and tag
 * are received in the order of their sending, so the sends tell. Whatever they leave open stays
 * unknown. Only the messages to ranks that have such receives are read, and held in memory. */
#include "tools/base/collections.h"
#include "tools/base/router.h"
#include "tools/convert/interfaces/mpi/state.h"

/* Tells a receive's record from all others of its process. */
struct receive_id {
	uint64_t ticks;
	uint32_t stream, request;
};

struct send {
	OTF2_TimeStamp time;
	uint64_t bytes;
};

/* A send on its way to the converter of its receiver. */
struct routed_send {
	struct sort_key key;
	struct send send;
	uint32_t comm, sender, receiver, tag, stream;
};

struct receive {
	uint64_t posted; /* In ticks. */
	struct receive_id id;
	struct mpi_message message;
	bool was_freed;
};

struct channel {
	struct channel_id {
		uint32_t comm, sender, tag; /* A serial, and a rank among all worlds. */
	} id;
	GArray *sends, *receives;
	uint32_t streams[2]; /* Of the latest send and receive. */
	bool unordered;      /* Several threads send, or receive. */
};

/* One rank's incoming messages. */
struct inbox {
	struct mpi_rank *rank;
	GHashTable *channels; /* By the bytes of their ids. */
	GArray *wildcards;    /* struct receive, of no known channel. */
	bool has_strays;      /* Receives whose channel, or place in it, is not known. */
};

struct deduction {
	const struct mpi_state *state;
	GHashTable *inboxes; /* By process, of this converter's. */
	struct router *sends;
	const struct mpi_rank *rank; /* Whose events are being read. */
	GHashTable *posted;          /* The ticks of each of its requests to receive. */
};

static void free_channel(void *data)
{
	struct channel *channel = data;

	g_array_unref(channel->sends);
	g_array_unref(channel->receives);
	g_free(channel);
}

static void free_inbox(void *data)
{
	struct inbox *inbox = data;

	g_hash_table_unref(inbox->channels);
	g_array_unref(inbox->wildcards);
	g_free(inbox);
}

static struct channel *channel_of(struct inbox *inbox, struct channel_id id)
{
	g_autoptr(GBytes) key = g_bytes_new(&id, sizeof id);
	struct channel *channel = g_hash_table_lookup(inbox->channels, key);

	if (!channel) {
		channel = g_new(struct channel, 1);
		*channel = (struct channel){ id, g_array_new(FALSE, FALSE, sizeof(struct send)),
					     g_array_new(FALSE, FALSE, sizeof(struct receive)) };
		g_hash_table_insert(inbox->channels, g_bytes_ref(key), channel);
	}
	return channel;
}

static void note_stream(struct channel *channel, bool receives, uint32_t stream)
{
	channel->unordered |= channel->streams[receives] && channel->streams[receives] != stream;
	channel->streams[receives] = stream;
}

static void add_receive(struct channel *channel, const struct receive *receive)
{
	note_stream(channel, true, receive->id.stream);
	g_array_append_val(channel->receives, *receive);
}

/* ---- Reading */

static void take_message(struct deduction *deduction, uint32_t stream, const struct record *record)
{
	const struct process *own = deduction->rank->process;
	struct mpi_message message = mpi_read_message(record);
	const struct mpi_view *comm = mpi_view(deduction->rank, message.comm, MPI_OBJECT_COMM);
	const struct process *peer =
		comm ? mpi_peer(deduction->state, deduction->rank, comm, message.peer) : NULL;
	bool sends = record->kind <= EVENT_MPI_SEND_START;
	const struct mpi_rank *receiver = sends && peer ? peer->state[TRANSLATOR_mpi] : NULL;
	struct inbox *inbox = g_hash_table_lookup(deduction->inboxes, own);

	if (receiver && receiver->has_incomplete_receives)
		router_add(deduction->sends, peer->converter,
			   &(struct routed_send){
				   .send = { process_time(own, record->ticks), message.bytes },
				   comm->object->serial,
				   own->rank,
				   peer->rank,
				   message.tag,
				   stream });
	if (sends || !comm || !inbox)
		return;

	struct receive receive = { record->ticks,
				   { record->ticks, stream, message.request },
				   message,
				   record->kind == EVENT_MPI_RECEIVE_FREED };
	void *posted;

	if (record->kind != EVENT_MPI_RECEIVE &&
	    hash_take(deduction->posted, GUINT_TO_POINTER(message.request), NULL, &posted))
		receive.posted = GPOINTER_TO_SIZE(posted);
	else if (record->kind != EVENT_MPI_RECEIVE)
		inbox->has_strays = true; /* Another thread posted it. */
	if (peer && message.tag != MESSAGE_ANY)
		add_receive(channel_of(inbox, (struct channel_id){ comm->object->serial, peer->rank,
								   message.tag }),
			    &receive);
	else
		g_array_append_val(inbox->wildcards, receive);
}

static void take_event(void *data, uint32_t stream, const struct record *record)
{
	struct deduction *deduction = data;
	const struct mpi_step *step = record_as(record, struct mpi_step);

	if ((record->kind >= EVENT_MPI_SEND && record->kind <= EVENT_MPI_RECEIVE_DONE) ||
	    record->kind == EVENT_MPI_RECEIVE_FREED)
		take_message(deduction, stream, record);
	else if (record->kind == EVENT_MPI_CANCELLED && step)
		g_hash_table_remove(deduction->posted, GUINT_TO_POINTER(step->request));
	else if (deduction->rank->has_incomplete_receives &&
		 (record->kind == EVENT_MPI_RECEIVE_START_SHORT ||
		  (record->kind == EVENT_MPI_RECEIVE_START && step && step->object)))
		g_hash_table_insert(deduction->posted,
				    GUINT_TO_POINTER(step ? step->request : record->argument),
				    GSIZE_TO_POINTER(record->ticks));
}

/* ---- Wildcards */

/* Whether a receive could have matched the channel. If so, fills in its peer and tag. */
static bool matches(const struct mpi_state *state, const struct inbox *inbox,
		    const struct channel *channel, struct mpi_message *message)
{
	const struct mpi_view *comm = mpi_view(inbox->rank, message->comm, MPI_OBJECT_COMM);
	bool any_peer = message->peer == MESSAGE_ANY;

	if (channel->id.comm != comm->object->serial ||
	    (message->tag != MESSAGE_ANY && message->tag != channel->id.tag))
		return false;
	for (uint32_t peer = any_peer ? 0 : message->peer; peer < comm->peers; peer++) {
		const struct process *sender = mpi_peer(state, inbox->rank, comm, peer);

		if (sender && sender->rank == channel->id.sender) {
			message->peer = peer;
			message->tag = channel->id.tag;
			return true;
		}
		if (!any_peer)
			break;
	}
	return false;
}

/* A wildcard took a send that no other receive did. If just one channel that it matches has such
 * sends, it is that channel's. */
static void place_wildcard(const struct mpi_state *state, struct inbox *inbox,
			   const GPtrArray *with_surplus, const struct receive *wildcard)
{
	struct channel *found = NULL;
	struct receive placed = *wildcard;

	for (guint i = 0; i < with_surplus->len; i++) {
		struct mpi_message message = wildcard->message;

		if (!matches(state, inbox, with_surplus->pdata[i], &message))
			continue;
		if (found) {
			inbox->has_strays = true;
			state->conversion->partial |= INTERFACE_MPI;
			return;
		}
		found = with_surplus->pdata[i];
		placed.message = message;
	}
	if (found)
		add_receive(found, &placed);
}

static void place_wildcards(const struct mpi_state *state, struct inbox *inbox)
{
	g_autoptr(GPtrArray) with_surplus = g_ptr_array_new();
	GHashTableIter iterator;

	g_hash_table_iter_init(&iterator, inbox->channels);
	for (struct channel *channel; g_hash_table_iter_next(&iterator, NULL, (void **)&channel);) {
		guint certain = 0;

		for (guint i = 0; i < channel->receives->len; i++)
			certain += !g_array_index(channel->receives, struct receive, i).was_freed;
		if (channel->sends->len > certain)
			g_ptr_array_add(with_surplus, channel);
	}
	for (guint i = 0; i < inbox->wildcards->len; i++)
		place_wildcard(state, inbox, with_surplus,
			       &g_array_index(inbox->wildcards, struct receive, i));
}

/* ---- Pairing */

static int by_posting(const void *left, const void *right)
{
	const struct receive *a = left, *b = right;

	if (a->posted != b->posted)
		return a->posted < b->posted ? -1 : 1;
	return (a->id.request > b->id.request) - (a->id.request < b->id.request);
}

static bool has_one_size(const GArray *array)
{
	const struct send *sends = (const struct send *)array->data;

	for (guint i = 1; i < array->len; i++)
		if (sends[i].bytes != sends[0].bytes)
			return false;
	return true;
}

static void pair_channel(void *key, void *value, void *data)
{
	struct channel *channel = value;
	const struct inbox *inbox = data;
	bool sizes_follow =
		!(channel->unordered || inbox->has_strays) || has_one_size(channel->sends);

	g_array_sort(channel->receives, by_posting);
	for (guint i = 0; i < MIN(channel->sends->len, channel->receives->len); i++) {
		const struct send *send = &g_array_index(channel->sends, struct send, i);
		struct receive *receive = &g_array_index(channel->receives, struct receive, i);

		if (receive->message.bytes != BYTES_UNKNOWN ||
		    (receive->was_freed &&
		     send->time > process_time(inbox->rank->process, receive->id.ticks)))
			continue;
		if (sizes_follow)
			receive->message.bytes = send->bytes;
		g_hash_table_insert(inbox->rank->deduced,
				    g_bytes_new(&receive->id, sizeof receive->id),
				    g_memdup(&receive->message, sizeof receive->message));
	}
}

static void note_unknown(const struct mpi_rank *rank)
{
	process_note(rank->process,
		     "MPI did not tell what some of its receives received, and the sends do not "
		     "either: these lack their size or their end");
}

static void settle_inbox(void *key, void *value, void *state)
{
	struct inbox *inbox = value;

	inbox->rank->deduced = mpi_table_by_bytes(g_free);
	place_wildcards(state, inbox);
	g_hash_table_foreach(inbox->channels, pair_channel, inbox);
}

/* Whether messages can be counted. */
static bool is_whole(const struct mpi_state *state)
{
	bool whole = !(state->conversion->partial & INTERFACE_MPI);

	for (guint i = 0; i < state->ranked->len && whole; i++) {
		const struct process *process = state->ranked->pdata[i];

		whole = process->traced && !(process->spool && mpi_lacks_events(process));
	}
	return ranks_all(state->conversion->ranks, whole);
}

static void deliver_sends(const struct deduction *deduction)
{
	struct sorter *sends = router_deliver(deduction->sends);

	for (const struct routed_send *sent; (sent = sorter_next(sends));) {
		struct inbox *inbox = g_hash_table_lookup(
			deduction->inboxes, deduction->state->ranked->pdata[sent->receiver]);
		struct channel *channel = channel_of(
			inbox, (struct channel_id){ sent->comm, sent->sender, sent->tag });

		note_stream(channel, false, sent->stream);
		g_array_append_val(channel->sends, sent->send);
	}
}

void mpi_deduce_receives(struct mpi_state *state)
{
	g_autoptr(GHashTable) inboxes = g_hash_table_new_full(NULL, NULL, NULL, free_inbox);
	g_autoptr(GHashTable) posted = g_hash_table_new(NULL, NULL);
	struct deduction deduction = { state, inboxes, .posted = posted };

	for (guint i = 0; i < state->ranks->len; i++) {
		struct mpi_rank *rank = state->ranks->pdata[i];

		if (rank->has_incomplete_receives && rank->process->rank >= 0 &&
		    process_is_own(rank->process)) {
			struct inbox inbox = { rank, mpi_table_by_bytes(free_channel),
					       g_array_new(FALSE, FALSE, sizeof(struct receive)) };

			g_hash_table_insert(inboxes, rank->process, g_memdup(&inbox, sizeof inbox));
		}
	}
	if (ranks_all(state->conversion->ranks, !g_hash_table_size(inboxes)) || !is_whole(state))
		return;
	deduction.sends = router_new(state->conversion->ranks, sizeof(struct routed_send));
	for (guint i = 0; i < state->ranked->len; i++) {
		const struct process *process = state->ranked->pdata[i];

		if (!process->spool)
			continue;
		deduction.rank = process->state[TRANSLATOR_mpi];
		mpi_scan(process, take_event, &deduction);
		/* Receives that were never completed may still have taken messages. */
		if (g_hash_table_size(posted))
			((struct inbox *)g_hash_table_lookup(inboxes, process))->has_strays = true;
		g_hash_table_remove_all(posted);
	}
	deliver_sends(&deduction);
	if (ranks_all(state->conversion->ranks, router_check(deduction.sends, NULL)))
		g_hash_table_foreach(inboxes, settle_inbox, state);
	router_free(deduction.sends);
}

bool mpi_complete_receive(const struct track *track, const struct record *record,
			  struct mpi_message *message)
{
	const struct mpi_rank *rank = track->process->state[TRANSLATOR_mpi];
	struct receive_id id = { record->ticks, track->stream, message->request };
	g_autoptr(GBytes) key = g_bytes_new(&id, sizeof id);
	const struct mpi_message *deduced =
		rank && rank->deduced ? g_hash_table_lookup(rank->deduced, key) : NULL;

	if (deduced)
		*message = *deduced;
	if (rank && message->bytes == BYTES_UNKNOWN)
		note_unknown(rank);
	return deduced || (record->kind != EVENT_MPI_RECEIVE_FREED &&
			   message->peer != MESSAGE_ANY && message->tag != MESSAGE_ANY);
}
