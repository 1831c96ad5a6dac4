/* The signal that ticks arrive by. It is the one with which glibc passes setuid() on to other
 * threads: a program can neither catch, block nor await it, so it takes none of the program's. */
#pragma once

#include <signal.h>
#include <ucontext.h>

enum {
	TICK_SIGNAL = 33
};

/* Has `on_tick` called for each tick, on the lent stack and with all signals blocked. */
void tick_signal_take(void (*on_tick)(const siginfo_t *info, ucontext_t *context));

/* glibc takes the signal when it starts its first thread, and ignores ticks. Call this after
 * anything that may have started one. It does nothing in a process without ticks. */
void tick_signal_keep(void);

/* For a tick that arrived in the kernel. Of the signals that end a blocking call the first decides
 * whether it is restarted; this passes that decision on to the program's signal. */
void tick_signal_yield_restart(ucontext_t *context);
