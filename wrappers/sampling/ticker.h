/* Sends TICK_SIGNAL to the calling thread at a rate of its own CPU time. A thread that sleeps gets
 * no ticks, so no system call is interrupted. It holds no descriptor. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum ticker_kind {
	TICKER_NONE,
	TICKER_PERF,
	TICKER_TIMER, /* At most as fast as the kernel's own tick. */
};

/* In a forked child, the parent's is gone. */
enum ticker_kind ticker_start(uint32_t hz);
void ticker_stop(void);

struct tick {
	uint64_t weight_ns; /* The CPU time that it stands for. If that is 0, ignore the tick. */
	uint64_t cpu_ns;    /* All that the thread has used since the tick before. */
	uint32_t flags;     /* SAMPLE_SLEPT and SAMPLE_PREEMPTED, for that same time. */
};

/* Call once for each signal, with its handler's arguments. */
struct tick ticker_read(const siginfo_t *info, void *context);

/* Call when done with a tick that had weight. If that took long, the next few are joined. */
void ticker_sample_taken(void);
