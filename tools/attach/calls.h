/* Tells from a thread's stack which MPI, lock or I/O call it is in. */
#pragma once

#include "tools/attach/unwinder.h"

struct seen_call {
	const char *name; /* Interned. NULL if the thread is in its own code. */
	uint16_t interface;
	uint8_t role;
	guint depth; /* The frames that lie within it. */
};

/* `is_in_system_call` is for a thread that runs. */
struct seen_call calls_find(const GPtrArray *frames, const struct glimpse *glimpse,
			    bool is_in_system_call);

/* Whether the thread began in the MPI library, or in one that it brings. */
bool calls_are_mpis_own(const GPtrArray *frames);
