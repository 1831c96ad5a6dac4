/* The arrows of a timeline: MPI messages, launches on GPUs, and the flows that a program annotated.
 *
 * A first reading of the trace pairs the ends and gives each pair an id. Only pairs with both ends
 * selected get one, so that no arrow dangles. The ids wait in scratch files, not in memory. */
#pragma once

#include "tools/export/export.h"
#include "tools/otf2/read/events.h"

enum flow_side {
	FLOW_START,
	FLOW_END,
	FLOW_SIDES,
	FLOW_NONE = FLOW_SIDES
};

struct flows;

/* Returns NULL on failure. */
struct flows *flows_find(const struct export_request *request, GError **error);

/* Which end of a flow `event` is, if any. */
enum flow_side flows_side(const struct event *event);

bool flows_is_launch(const struct event *event);

/* The id of the flow of which `event` is that end, or 0. Ask for locations in the order of their
 * index, and for their events in order. */
uint64_t flows_take(struct flows *flows, const struct event *event, enum flow_side side);

/* Frees `flows`. Fails if a scratch file did; `error` may be NULL. */
bool flows_finish(struct flows *flows, GError **error);
