/* Point-to-point messages: their matrix, their sizes, and the waits for them. */
#pragma once

#include "tools/analyse/profile/share.h"
#include "tools/analyse/profile/sizes.h"
#include "tools/analyse/profile/timeline.h"
#include "tools/analyse/waits/dependencies.h"
#include "tools/analyse/waits/waits.h"

/* What one process sent to another. It is selected if either is. */
struct traffic_link {
	const struct process *sender, *receiver;
	uint64_t messages, bytes;
};

/* A message that was sent and never received. */
struct lone_send {
	const struct process *sender, *receiver;
	const struct communicator *communicator;
	uint32_t tag;
	bool was_completed;
};

struct traffic {
	GHashTable *links; /* A set of struct traffic_link. */
	struct size_bucket sizes[SIZE_BUCKETS];
	uint64_t lone_sends, lone_receives;
	uint64_t backwards; /* Received before they were sent. */
	GArray *unreceived; /* struct lone_send: the first few to each process. */

	/* Private: */
	struct run *run;
	struct waits *waits;
	struct dependencies *dependencies;
	struct timeline *timeline;
	uint8_t *unreceived_by_process;
	struct messages *messages;
};

/* `timeline` may be NULL. */
struct traffic *traffic_new(struct waits *waits, struct dependencies *dependencies,
			    struct timeline *timeline);
void traffic_free(struct traffic *traffic);
void traffic_add(struct traffic *traffic, const struct event *event);
bool traffic_finish(struct traffic *traffic, GError **error);

void traffic_share(struct traffic *traffic, struct share *share);
