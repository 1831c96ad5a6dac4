/* The recorder's state for this process. It starts at the first event or in our constructor, and
 * again in each forked child, with a new spool: every id is defined anew there. */
#pragma once

#include "shim/api.h"
#include "shim/format.h"

enum process_mode {
	PROCESS_UNSTARTED, /* A fork leaves this behind. */
	PROCESS_TRACED,
	PROCESS_PLACEHOLDER, /* A job starter: it has a spool and definitions, but no events. */
	PROCESS_UNTRACED,
};

/* Valid once process_mode() has been called. */
extern struct job_settings settings SHIM_API(settings);

/* Starts the recorder if need be. */
enum process_mode process_mode(void) SHIM_API(process_mode);

/* For HOOK_RECORDER_START, once the spool is open. Without it, the process is not traced. */
void process_set_mode(enum process_mode mode);

/* The lock for rare, process-wide changes. It nests, and signals are blocked while it is held.
 * Never call the program, the loader or malloc under it. */
void process_lock(void) SHIM_API(process_lock);
void process_unlock(void) SHIM_API(process_unlock);

/* Whether the calling thread holds it. */
bool process_locked(void);

/* Restarts the recorder in the child of a fork. */
void process_forked(void);

enum hook_moment {
	/* These two are the recorder's own, and run under the lock as any process starts: each part
	 * forgets the parent's state, and then start.c takes over. */
	HOOK_RECORDER_RESET,
	HOOK_RECORDER_START,
	HOOK_PROCESS_START, /* Under the lock, once the spool is open: forget the parent's ids here.
			     */
	HOOK_PROCESS_END,   /* Before an exit or an exec, which may yet fail. */
	/* At the first event of a thread whose start was not seen, perhaps in a signal handler. */
	HOOK_THREAD_FOUND,
	/* In every thread but the main one: as it starts, or else once it is found. */
	HOOK_THREAD_START,
	HOOK_THREAD_END,
	HOOK_MODULE_STARTING, /* Before the constructors of each object, from the first on. */
	HOOK_MODULE_UNLOADED, /* One that a definition has named. */
	HOOK_UNLOADING_ENDS,  /* After each dlclose(), whatever it has unloaded. */
};

struct hook {
	enum hook_moment moment;
	void (*run)(void);
};

/* Has `function` called at `moment` in a traced process. For libshim.so only, not its modules. */
#define SHIM_HOOK(moment, function)              \
	static const struct hook hook_##function \
		__attribute__((used, section("shim_hooks"), aligned(16))) = { moment, function }

void hooks_run(enum hook_moment moment);

SHIM_INLINE uint64_t clock_ticks(void)
{
	if (likely(settings.clock_kind == CLOCK_KIND_COUNTER))
		return clock_counter();
	return clock_nanoseconds(CLOCK_MONOTONIC_RAW);
}
