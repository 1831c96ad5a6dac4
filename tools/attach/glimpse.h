/* Looks at a thread of another process without stopping it, which would interrupt its system calls.
 * /proc says where a sleeping one is, and a perf event where a running one has just been. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* x86-64's, in DWARF's numbering. */
enum {
	REGISTER_FRAME = 6,
	REGISTER_STACK = 7,
	REGISTER_ADDRESS = 16,
	REGISTER_COUNT,
};

enum {
	GLIMPSED_STACK = 8192
};

enum glimpse_kind {
	GLIMPSE_GONE,
	GLIMPSE_UNKNOWN, /* It is running, and has no recent sample. */
	GLIMPSE_RUNNING,
	GLIMPSE_IN_KERNEL, /* Running there. */
	GLIMPSE_ASLEEP,    /* Only the stack pointer and the address are known. */
};

struct glimpse {
	enum glimpse_kind kind;
	bool is_new;        /* Else its stack is that of the one before. */
	long system_call;   /* If it is asleep; -1 for none. */
	uint64_t waited_ns; /* For a CPU, since the one before. */
	uint64_t registers[REGISTER_COUNT];
	size_t stack_size; /* What was copied of it, from the stack pointer on. */
	uint8_t stack[GLIMPSED_STACK];
};

/* Whether the system lets this user look at the process. If not, `error` names the setting. */
bool glimpse_is_allowed(uint32_t pid, GError **error);

struct glimpser *glimpser_new(uint32_t pid, uint32_t thread);
void glimpser_free(struct glimpser *glimpser);

/* It is called about every `period_ns`. The result is valid until the next call. */
const struct glimpse *glimpser_look(struct glimpser *glimpser, uint64_t period_ns);

/* Whether it was running, and there was no room for its perf event. */
bool glimpser_was_refused(const struct glimpser *glimpser);
