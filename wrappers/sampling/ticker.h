/* Sends TICK_SIGNAL to the calling thread at a rate of its own CPU time. A thread that sleeps gets
 * no ticks, so no system call is interrupted. It holds no descriptor. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum ticker_kind {
	TICKER_NONE,
	TICKER_PERF,
	TICKER_TIMER, /* At most as fast as the kernel's own tick. */
};

/* `alone` says that the process has no other thread. In a forked child, the parent's is gone. */
enum ticker_kind ticker_start(uint32_t hz, bool alone);
void ticker_stop(void);
