#include "wrappers/sampling/crash.h"

#include "shim/shim.h"
#include "wrappers/sampling/kernel_action.h"
#include "wrappers/sampling/signal_stack.h"

static const int fault_signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT };

static void (*crash_handler)(const ucontext_t *context);
static struct kernel_action defaults[SIGSEGV + 1];

/* The signal is sent again with all its details, and strikes as this returns. So the process ends
 * as it would have, and a core file shows the same. */
static void on_signal(int number, siginfo_t *info, void *context)
{
	crash_handler(context);
	kernel_action_exchange(number, &defaults[number]);
	if (SYS(rt_tgsigqueueinfo, SYS(getpid), SYS(gettid), number, info))
		SYS(tgkill, SYS(getpid), SYS(gettid), number);
}

static bool is_fault_signal(int number)
{
	for (size_t i = 0; i < ARRAY_SIZE(fault_signals); i++)
		if (number == fault_signals[i])
			return true;
	return false;
}

void crash_watch(int number)
{
	if (!crash_handler || !is_fault_signal(number) || process_in_vfork_child())
		return;

	struct kernel_action action = kernel_action_exchange(number, NULL);
	if ((void *)action.handler != SIG_DFL)
		return;

	struct kernel_action ours = kernel_action_of(on_signal);
	defaults[number] = action;
	kernel_action_replace(number, &action, &ours);
}

/* Go's runtime asks the kernel itself, and would pass its own faults on to our handler. */
void crash_start(void (*on_crash)(const ucontext_t *context))
{
	if (crash_handler || signal_stack_is_shared())
		return;
	crash_handler = on_crash;
	for (size_t i = 0; i < ARRAY_SIZE(fault_signals); i++)
		crash_watch(fault_signals[i]);
}

bool crash_is_handler(const void *handler)
{
	return handler == on_signal;
}

void crash_show_default(int number, struct sigaction *shown)
{
	if (!crash_is_handler(shown->sa_sigaction) || !is_fault_signal(number))
		return;
	shown->sa_handler = SIG_DFL;
	shown->sa_flags = (int)defaults[number].flags;
	shown->sa_mask.__val[0] = defaults[number].mask;
	shown->sa_restorer = defaults[number].restorer;
}
