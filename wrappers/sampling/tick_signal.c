#include "wrappers/sampling/tick_signal.h"

#include "shim/shim.h"

#include <sys/mman.h>

enum {
	/* Handlers of the program's that ask for a signal stack run on it too. */
	STACK_SIZE = 512 << 10,
	GUARD_SIZE = 64 << 10,
	HAS_RESTORER = 0x04000000,
};

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* As the kernel has it. */
struct action {
	signal_handler *handler;
	unsigned long flags;
	void (*restorer)(void);
	uint64_t mask;
};

static void (*tick_handler)(const ucontext_t *context);
static signal_handler *libc_handler;
static SHIM_THREAD_LOCAL char *lent_stack;

void tick_return(void); /* In tick_return.S. */

static void on_signal(int number, siginfo_t *info, void *context)
{
	if (info->si_code != SI_TKILL)
		tick_handler(context);
	else if (libc_handler)
		libc_handler(number, info, context);
}

static signal_handler *current_handler(void)
{
	struct action action = { 0 };

	SYS(rt_sigaction, TICK_SIGNAL, NULL, &action, sizeof action.mask);
	return action.flags & SA_SIGINFO ? action.handler : NULL;
}

void tick_signal_take(void (*on_tick)(const ucontext_t *context))
{
	struct action ours = { on_signal, SA_SIGINFO | SA_RESTART | SA_ONSTACK | HAS_RESTORER,
			       tick_return, ~UINT64_C(0) };
	signal_handler *current = current_handler();

	if (current == on_signal)
		return;
	tick_handler = on_tick;
	libc_handler = current;
	SYS(rt_sigaction, TICK_SIGNAL, &ours, NULL, sizeof ours.mask);
}

bool tick_signal_lost(void)
{
	return current_handler() != on_signal;
}

void tick_stack_lend(void)
{
	stack_t current = { 0 };

	if (lent_stack || SYS(sigaltstack, NULL, &current) || !(current.ss_flags & SS_DISABLE) ||
	    !(lent_stack = memory_map(STACK_SIZE)))
		return;
	SYS(mprotect, lent_stack, GUARD_SIZE, PROT_NONE);
	SYS(sigaltstack, (&(stack_t){ .ss_sp = lent_stack, .ss_size = STACK_SIZE }), NULL);
}

void tick_stack_take_back(void)
{
	stack_t current = { 0 };

	if (!lent_stack || SYS(sigaltstack, NULL, &current) ||
	    (current.ss_sp == lent_stack &&
	     SYS(sigaltstack, &(stack_t){ .ss_flags = SS_DISABLE }, NULL)))
		return;
	memory_unmap(lent_stack, STACK_SIZE);
	lent_stack = NULL;
}

/* Runtimes set up a signal stack of their own only if they see none. */
SHIM_EXPORT int sigaltstack(const stack_t *wanted, stack_t *earlier)
{
	int result = REAL(sigaltstack)(wanted, earlier);

	if (!result && earlier && lent_stack && earlier->ss_sp == lent_stack &&
	    !(earlier->ss_flags & SS_ONSTACK))
		*earlier = (stack_t){ .ss_flags = SS_DISABLE };
	return result;
}
