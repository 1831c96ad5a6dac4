/* Pairs MPI sends with their receives, in the order in which each side posted them, as MPI does.
 *
 * Feed it the events of every location, one location after another, then match. Memory follows the
 * messages that are under way at one time. Feed it all locations and all times even under a
 * selection, and select among the results: a missing end would shift the pairs. */
#pragma once

#include "tools/base/delivery.h"
#include "tools/otf2/read/events.h"

/* One side of a message. */
struct message_end {
	uint64_t time;   /* Of its SEND or RECEIVE event. */
	uint64_t posted; /* Entry of the call that started it, such as MPI_Irecv. */
	/* The call that completed it, such as MPI_Wait, with the polls before; 0 if none did. */
	uint64_t entered, left;
	/* A blocking probe shortly before a receive, which may have waited for it; else 0. */
	uint64_t probe_entered, probe_left;
	uint32_t location;                               /* Its index. */
	uint32_t posting_tag, completing_tag, probe_tag; /* The tags of those calls' frames. */
};

struct message {
	const struct message_end *send, *receive; /* One is NULL if the trace lacks it. */
	const struct process *sender, *receiver;
	const struct communicator *communicator;
	uint32_t tag;
	uint64_t bytes;
};

typedef void message_handler(const struct message *message, void *data);

struct messages;

struct messages *messages_new(const struct trace *trace);
void messages_free(struct messages *messages);

/* Takes every event. Set a frame's tag before passing its ENTER on. */
void messages_add(struct messages *messages, const struct event *event);

/* Moves what one rank was fed to the leader, where `translate` makes each end's tags right. */
void messages_deliver(struct messages *messages, struct delivery *delivery,
		      void (*translate)(struct message_end *end, void *data), void *data);

/* Calls `handle` for each pair, in order of its later posting, and for each lone end.
 * Works once. Fails if the scratch file does. */
bool messages_match(struct messages *messages, message_handler *handle, void *data, GError **error);
