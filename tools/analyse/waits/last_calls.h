/* Where each thread was when its trace was cut off: in a snapshot, a kill or a crash. */
#pragma once

#include "tools/analyse/profile/run.h"
#include "tools/analyse/profile/share.h"

struct last_call {
	/* The innermost call that never returned, if that is no function of the program; or NULL.
	 */
	const struct call_node *node;
	struct moment moment;
	uint32_t lock;                            /* That it waited for, or 0. */
	const struct communicator *communicator;  /* Of its collective, or NULL. */
	const struct call_node *function;         /* The innermost instrumented one, or NULL. */
	const struct calling_context *last_stack; /* Of its latest sample, or NULL. */
	bool crashed;                             /* That sample shows where, */
	const char *crash_site;                   /* and this, unless it is NULL, on which line. */
};

struct last_calls {
	struct last_call *by_location;

	/* Private: */
	const struct run *run;
	GHashTable *collectives; /* How many each process entered on each communicator. */
	const struct communicator *latest_communicator;
	uint64_t latest_collective;
};

struct last_calls *last_calls_new(const struct run *run);
void last_calls_free(struct last_calls *calls);

/* Needs no ENTER, and of the LEAVEs only the inferred. */
void last_calls_add(struct last_calls *calls, const struct event *event);

/* How many blocking collectives the process has entered on that communicator. */
uint64_t last_calls_collectives(const struct last_calls *calls, const struct process *process,
				const struct communicator *communicator);

void last_calls_share(struct last_calls *calls, struct share *share);
