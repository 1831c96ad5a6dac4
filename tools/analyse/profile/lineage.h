/* Who started each thread and process, and who waited for its end. */
#pragma once

#include "tools/analyse/profile/run.h"
#include "tools/analyse/profile/share.h"

struct lineage *lineage_new(struct run *run);
void lineage_free(struct lineage *lineage);

/* Needs no ENTER. */
void lineage_add(struct lineage *lineage, const struct event *event);

struct creation {
	const struct location *creator; /* NULL if the events so far do not say. */
	bool is_inside_mpi;
};

struct creation lineage_creation(const struct lineage *lineage, const struct location *thread);

/* A point on one thread. */
struct point {
	const struct location *location; /* NULL if it was not seen. */
	uint64_t time;
};

/* Where it was started. If the trace does not say, the main thread of its own process or of the
 * parent stands in, with the time UINT64_MAX. */
struct point lineage_origin(const struct lineage *lineage, const struct location *thread);

struct awaiting_call {
	struct moment moment;
	uint32_t node;
};

/* Once all is read: hands over each call that waited until a thread or a process had `ended`. */
typedef void lineage_end_handler(struct awaiting_call call, const struct location *ended,
				 void *data);
void lineage_each_end(const struct lineage *lineage, lineage_end_handler *take, void *data);

void lineage_share(struct lineage *lineage, struct share *share);
