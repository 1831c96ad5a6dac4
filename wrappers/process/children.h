/* Notes the children that a process starts and reaps. They keep the job open until they have spools
 * of their own, and a killed one cannot say how it ended. */
#pragma once

#include "shim/format/process.h"
#include "shim/shim.h"

#include <sys/types.h>

#define PROCESS_CALL(name) \
	static const struct call call = { #name, INTERFACE_PROCESS, ROLE_WRAPPER }

/* A call that starts a child. */
struct birth {
	struct span span;
	uint64_t ticks;
};

SHIM_INLINE void birth_begin(struct birth *birth, const struct call *call, const void *site)
{
	span_enter(&birth->span, call, site);
	birth->ticks = clock_ticks();
}

/* In the parent. `pid` is negative if there is no child. */
void birth_end(struct birth *birth, pid_t pid);

/* Notes an end in a span that has returned. `pid` is 0 if libc does not tell. */
void child_reaped(struct span *span, pid_t pid, int wait_status);
