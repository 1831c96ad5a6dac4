/* A signal's action as the kernel has it, which is not libc's struct sigaction. */
#pragma once

#include "shim/shim.h"

typedef void signal_handler(int number, siginfo_t *info, void *context);

enum {
	LAST_SIGNAL = 64,
	HAS_RESTORER = 0x04000000,
};

struct kernel_action {
	signal_handler *handler;
	unsigned long flags;
	void (*restorer)(void);
	uint64_t mask;
};

static inline uint64_t signal_bit(int number)
{
	return UINT64_C(1) << (number - 1);
}

/* Installs `wanted`, unless it is NULL, and returns the earlier action. */
static inline struct kernel_action kernel_action_exchange(int number,
							  const struct kernel_action *wanted)
{
	struct kernel_action earlier = { 0 };

	SYS(rt_sigaction, number, wanted, &earlier, sizeof earlier.mask);
	return earlier;
}

/* Installs `wanted` in place of `expected`, unless another thread or SA_RESETHAND has changed that
 * meanwhile. */
static inline void kernel_action_replace(int number, const struct kernel_action *expected,
					 const struct kernel_action *wanted)
{
	struct kernel_action replaced = kernel_action_exchange(number, wanted);

	if (replaced.handler != expected->handler)
		kernel_action_exchange(number, &replaced);
}

void tick_return(void); /* In tick_return.S. */

/* For a handler of ours, which runs on the signal stack with all signals blocked. */
static inline struct kernel_action kernel_action_of(signal_handler *handler)
{
	return (struct kernel_action){ handler, SA_SIGINFO | SA_RESTART | SA_ONSTACK | HAS_RESTORER,
				       tick_return, ~UINT64_C(0) };
}

/* Whether it is neither SIG_DFL nor SIG_IGN. */
static inline bool kernel_action_catches(const struct kernel_action *action)
{
	return (uintptr_t)action->handler > (uintptr_t)SIG_IGN;
}
