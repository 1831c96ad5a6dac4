/* Point-to-point messages: their matrix, their sizes, and the waits for them. */
#pragma once

#include "tools/analyse/analysis.h"
#include "tools/analyse/profile/sizes.h"

/* What one process sent to another. It is selected if either is. */
struct traffic_link {
	const struct process *sender, *receiver;
	uint64_t messages, bytes;
};

struct traffic {
	GHashTable *links; /* A set of struct traffic_link. */
	struct size_bucket sizes[SIZE_BUCKETS];
	uint64_t lone_sends, lone_receives;
	uint64_t backwards; /* Received before they were sent. */

	/* Private: */
	struct analysis *analysis;
	struct messages *messages;
};

struct traffic *traffic_new(struct analysis *analysis);
void traffic_free(struct traffic *traffic);
void traffic_add(struct traffic *traffic, const struct event *event);
bool traffic_finish(struct traffic *traffic, GError **error);
