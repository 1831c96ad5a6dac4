/* Joins the tracerun processes that a job starter runs side by side into one MPI world. */
#pragma once

#include "tools/base/ranks.h"

struct world {
	struct ranks *ranks; /* Those that run the same command; NULL if this process is alone. */
	/* It is one of several that could not form a world. Only the first of those should work. */
	bool is_split, is_first;
	const struct ranks_driver *driver;
};

/* Call it before starting any thread: the work may go on in a child process. */
struct world world_join(char **command);

static inline bool world_leads(const struct world *world)
{
	return world->is_split ? world->is_first : ranks_lead(world->ranks);
}

/* Waits for all ranks. */
void world_leave(struct world *world);
#define AUTO_WORLD __attribute__((cleanup(world_leave))) struct world
