/* The signal that ticks arrive by. It is the one with which glibc passes setuid() on to other
 * threads: a program can neither catch, block nor await it, so it takes none of the program's. */
#pragma once

#include <stdbool.h>
#include <ucontext.h>

enum {
	TICK_SIGNAL = 33
};

/* Has `on_tick` called for each tick, with all signals blocked. glibc takes the signal when it
 * starts its first thread, and ignores ticks; so call this again in each new thread. */
void tick_signal_take(void (*on_tick)(const ucontext_t *context));

/* Whether glibc has taken it since. */
bool tick_signal_lost(void);

/* Gives the calling thread a stack for signals, unless it has one, and takes it back. A tick must
 * not overflow a stack that is large enough for the program. */
void tick_stack_lend(void);
void tick_stack_take_back(void);
