/* A timer of CPU time fires as a thread leaves the kernel, and so interrupts no call; but
 * io_uring_enter() runs such timers while it waits. This keeps the program from noticing. */
#pragma once

#include <ucontext.h>

/* For each `tick`, a signal: has the thread wait on, if that alone has ended its wait. */
void ring_waits_resume(ucontext_t *context, int tick);
