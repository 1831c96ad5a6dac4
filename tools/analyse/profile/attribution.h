/* Shares one thread's time among call paths, by its enters, leaves and samples.
 *
 * The caller supplies the clock, which stands still over time that should not count. In a sampled
 * thread, time in the program's own code is handed out later: see sampled_time.h. */
#pragma once

#include "tools/analyse/profile/sampled_time.h"

enum {
	ATTRIBUTION_CALLERS = 256
};

/* Only some calls have their caller in the trace. The rest get that of the latest from their site.
 */
struct known_caller {
	const char *site;
	const struct call_node *inside, *caller;
};

struct attribution {
	struct calltree *tree;
	struct call_node *current;
	struct call_node *latest_sample; /* NULL if it fell in a wrapped call. */
	uint64_t clock;
	uint64_t spent[ACTIVITY_COUNT];
	uint64_t suspended; /* In which other coroutines ran. No node gets it. */
	uint64_t outside;   /* Since the last call returned to the root. */
	uint64_t time;      /* The real one, at the latest event. */
	struct sampled_time own_code;
	uint64_t set_aside;                      /* All that has gone to stand-ins, */
	const struct call_node *latest_stand_in; /* and the last to get any. */
	bool started, sampled;
	bool idle;          /* The caller's to set, while the thread's time is not the program's. */
	GPtrArray *path;    /* Room for the regions of one calling context. */
	GPtrArray *touched; /* The nodes whose `pending` totals are this thread's. */
	struct known_caller callers[ATTRIBUTION_CALLERS];
};

void attribution_begin(struct attribution *attribution, struct calltree *tree,
		       const struct trace *trace, const struct location *location);

/* Takes each event, and sets the tag of each frame to the id of its node. `counts` says whether
 * an ENTER adds to the node's calls. */
void attribution_step(struct attribution *attribution, const struct event *event, uint64_t clock,
		      bool counts);

/* Makes `spent` final for the time so far. */
void attribution_settle(struct attribution *attribution);

/* Hands over each node that has pending totals, and then clears them. */
typedef void attribution_handler(struct call_node *node, void *data);
void attribution_end(struct attribution *attribution, attribution_handler *take, void *data);
