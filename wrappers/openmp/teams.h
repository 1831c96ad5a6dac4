/* Parallel regions, whichever runtime runs them. */
#pragma once

#include "wrappers/openmp/frames.h"

/* One run of a parallel region. It belongs to the master, and members read it as they begin. */
struct fork {
	void *reductions; /* libgomp looks for these in the first word of what a body is given. */
	void (*body)(void *);
	void *data;
	struct runtime *runtime;
	const struct call *work; /* The loop or sections of a combined construct, or NULL. */
	const void *site;        /* The return address that OMPT gave. */

	const void *code;
	struct openmp_thread *master;
	struct stream *stream; /* The master's, or NULL if the fork is not recorded. */
	uint64_t number;
	uint32_t level;
	struct roster *roster;
	struct fork *next;
};

/* In the master, before the runtime starts the team. NULL if OpenMP is not recorded. */
struct fork *team_fork(const void *code, unsigned requested);

/* In each member, before the region's body. */
void team_begin(struct fork *fork, unsigned number, unsigned size);

/* In each member, as it reaches the closing barrier. Workers leave it in frames_catch_up(). */
void team_arrive(void);

/* In the master, once its innermost team has ended. */
void team_join(void);
