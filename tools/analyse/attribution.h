/* Shares one thread's time among call paths, by its enters, leaves and samples.
 *
 * The caller supplies the clock, which stands still over time that should not count. Once a thread
 * has had a sample, each sample gets the time in the program's own code since the one before. */
#pragma once

#include "tools/analyse/calltree.h"
#include "tools/read/events.h"

struct attribution {
	struct calltree *tree;
	struct call_node *current;
	struct call_node *latest_sample; /* NULL if it fell in a wrapped call. */
	uint64_t clock;
	uint64_t spent[ACTIVITY_COUNT];
	uint64_t outside;   /* Since the last call returned to the root. */
	uint64_t unsampled; /* Awaits the next sample. */
	bool started, sampled;
	GPtrArray *path;    /* Room for the regions of one calling context. */
	GPtrArray *touched; /* The nodes whose `pending` totals are this thread's. */
};

void attribution_begin(struct attribution *attribution, struct calltree *tree);

/* Takes each event, and sets the tag of each frame to the id of its node. `counts` says whether
 * an ENTER adds to the node's calls. */
void attribution_step(struct attribution *attribution, const struct event *event, uint64_t clock,
		      bool counts);

/* Hands over each node that has pending totals, and then clears them. */
typedef void attribution_handler(struct call_node *node, void *data);
void attribution_end(struct attribution *attribution, attribution_handler *take, void *data);
