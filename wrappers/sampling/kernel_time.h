/* Finds the code on whose behalf a thread runs in the kernel, with no privileges.
 *
 * A CPU timer that expires in the kernel signals as the thread returns to user mode, so the signal
 * finds it just after the system call, or at the instruction that faulted. The timer fires at every
 * jiffy only while the thread is much in the kernel. Otherwise each tick in user mode puts it off,
 * and it fires only if those cease. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* For the calling thread, whose ticks in user mode come every `period_ns`. */
void kernel_time_start(uint64_t period_ns);
void kernel_time_stop(void);

bool kernel_time_sent(const siginfo_t *info);

/* Call at each tick, from either source. For the timer's own, it returns the nanoseconds in the
 * kernel that the interrupted code is known to have caused. */
uint64_t kernel_time_tick(const siginfo_t *info, void *context);
