/* The calling thread's CPU clocks, and timers on them that send it TICK_SIGNAL. A timer is looked
 * at only at the kernel's own tick, the jiffy. */
#pragma once

#include "shim/shim.h"
#include "wrappers/sampling/tick_signal.h"

#include <time.h>

/* The kernel's ids. The first two advance by a jiffy at a time, by the mode that it finds. */
enum cpu_clock {
	CPU_CLOCK_JIFFIES = -4,
	CPU_CLOCK_USER_JIFFIES = -3,
	CPU_CLOCK_EXACT = -2,
};

enum {
	NO_TIMER = -1,
	SECOND_NS = 1000000000,
};

static inline uint64_t cpu_clock_read(enum cpu_clock clock)
{
	struct timespec now = { 0 };

	SYS(clock_gettime, clock, &now);
	return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
}

/* Returns its id, or NO_TIMER. */
static inline int cpu_timer_create(enum cpu_clock clock)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK_SIGNAL };
	int timer = NO_TIMER;

	event._sigev_un._tid = (pid_t)SYS(gettid);
	return SYS(timer_create, clock, &event, &timer) ? NO_TIMER : timer;
}

static inline void cpu_timer_set(int timer, uint64_t first_ns, uint64_t then_ns)
{
	struct itimerspec schedule = {
		{ (time_t)(then_ns / SECOND_NS), (long)(then_ns % SECOND_NS) },
		{ (time_t)(first_ns / SECOND_NS), (long)(first_ns % SECOND_NS) },
	};

	SYS(timer_settime, timer, 0, &schedule, NULL);
}
