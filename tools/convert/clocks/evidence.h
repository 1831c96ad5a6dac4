/* What a job's messages say about its clocks: each left, by one clock, before it arrived, by
 * another. Of any number of messages, only the few that bound the clocks are kept. */
#pragma once

#include "tools/base/packet.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Nanoseconds since the first reading of that clock. */
struct reading {
	uint32_t clock;
	int64_t time;
};

struct passage {
	int64_t left, arrived;
};

/* The passages that arrived within one stretch of time. Only their lower convex hull stays: under
 * any offset and drift, the shortest is among those. */
struct stretch {
	int64_t begin, end;
	GArray *passages;
	guint next_thinning;
};

/* All passages from one clock to another. */
struct route {
	uint32_t from, to;
	GHashTable *stretches;
	GArray *passages; /* The hull of all stretches, after evidence_finish(). */
	struct stretch *latest;
};

struct evidence {
	uint32_t clocks;
	uint32_t stretches; /* At most so many to a route. */
	int64_t stretch_length;
	GPtrArray *routes;
	GHashTable *route_set;
};

/* For clocks that each ran for up to `duration`. */
struct evidence *evidence_new(uint32_t clocks, int64_t duration);
void evidence_free(struct evidence *evidence);

/* Ignores readings of one clock. */
void evidence_add(struct evidence *evidence, struct reading before, struct reading after);
void evidence_finish(struct evidence *evidence);

/* Packs unfinished evidence, or adds what another converter packed: see tools/base/ranks.h. */
void evidence_carry(struct packet *packet, uint32_t converter, void *evidence);

/* Or NULL. */
struct route *evidence_route(const struct evidence *evidence, uint32_t from, uint32_t to);
