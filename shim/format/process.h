/* Records of child processes. */
#pragma once

#include "shim/format/record.h"

/* Their argument is a pid, or 0 where libc keeps it to itself. */
enum process_event {
	EVENT_CHILD_STARTED = KINDS_PROCESS,
	EVENT_CHILD_AWAITED = KINDS_PROCESS + 1,
};

/* Placeholders write these too. */
enum process_definition {
	DEFINE_CHILD_STARTED = KIND_LONG | KINDS_PROCESS,
	DEFINE_CHILD_ENDED = KIND_LONG | (KINDS_PROCESS + 1),
};

struct child_definition {
	uint32_t pid;
	int32_t wait_status; /* For an end. */
	uint64_t ticks;      /* Just before it was started, or just after it was reaped. */
	uint64_t boot_ns;    /* CLOCK_BOOTTIME then, to tell it from a later holder of the pid. */
};

/* Whether the process with that start time, from /proc, can be the child that was just started. */
static inline bool child_definition_fits(const struct child_definition *child, uint64_t start_time)
{
	const uint64_t ns_per_tick = 10000000; /* USER_HZ is 100 on both architectures. */

	return start_time <= child->boot_ns / ns_per_tick + 1;
}
