#include "wrappers/sampling/tick_signal.h"

#include "shim/shim.h"
#include "wrappers/sampling/kernel_action.h"
#include "wrappers/sampling/ring_waits.h"
#include "wrappers/sampling/signal_stack.h"
#include "wrappers/stacks/other_stack.h"

#include <errno.h>
#include <linux/futex.h>

enum {
	FUTEX_LOCK_PI_WITH_CLOCK = 13, /* FUTEX_LOCK_PI2, which older headers lack. */
};

static void (*tick_handler)(const siginfo_t *info, ucontext_t *context);
static signal_handler *libc_handler;

static SHIM_THREAD_LOCAL struct {
	const siginfo_t *info;
	ucontext_t *context;
} in_hand;

static void handle_tick(void)
{
	tick_handler(in_hand.info, in_hand.context);
	ring_waits_resume(in_hand.context, TICK_SIGNAL);
}

/* The program has set a signal stack by a raw system call, or a handler's return has unset ours. */
static __attribute__((noinline)) void handle_tick_on_lent_stack(void)
{
	stack_t lent = signal_stack_lent();

	if (!lent.ss_size)
		return;
	if (signal_stack_holds(&lent, CALL_FRAME)) {
		handle_tick();
		return;
	}
	call_on_stack(handle_tick, (char *)lent.ss_sp + lent.ss_size);
	if (!in_hand.context->uc_stack.ss_size)
		in_hand.context->uc_stack = lent;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	if (info->si_code != SI_TKILL) {
		in_hand.info = info;
		in_hand.context = context;
		handle_tick_on_lent_stack();
	} else if (libc_handler) {
		libc_handler(number, info, context);
	}
}

static void install(void)
{
	struct kernel_action ours = kernel_action_of(on_signal);
	struct kernel_action current = kernel_action_exchange(TICK_SIGNAL, NULL);

	if (current.handler == on_signal)
		return;
	if (kernel_action_catches(&current))
		libc_handler = current.handler;
	kernel_action_exchange(TICK_SIGNAL, &ours);
}

void tick_signal_take(void (*on_tick)(const siginfo_t *info, ucontext_t *context))
{
	tick_handler = on_tick;
	install();
}

void tick_signal_keep(void)
{
	if (tick_handler && !libc_handler)
		install();
}

/* ---- Interrupted calls */

static bool next_signal_interrupts(const ucontext_t *context)
{
	uint64_t pending = 0;

	SYS(rt_sigpending, &pending, sizeof pending);
	pending &= ~context->uc_sigmask.__val[0] & ~signal_bit(TICK_SIGNAL);
	for (; pending; pending &= pending - 1) {
		struct kernel_action action =
			kernel_action_exchange(__builtin_ctzll(pending) + 1, NULL);

		if (kernel_action_catches(&action))
			return !(action.flags & SA_RESTART);
	}
	return false;
}

/* Whatever the handler's flags are. */
static bool always_restarts(long call, long second_argument)
{
	long operation = second_argument & FUTEX_CMD_MASK;

	switch (call) {
	case __NR_futex:
		return operation == FUTEX_LOCK_PI || operation == FUTEX_WAIT_REQUEUE_PI ||
		       operation == FUTEX_LOCK_PI_WITH_CLOCK;
#ifdef __NR_fork
	case __NR_fork:
	case __NR_vfork:
#endif
#ifdef __NR_clone3
	case __NR_clone3:
#endif
	case __NR_clone:
	case __NR_execve:
	case __NR_execveat:
		return true;
	default:
		return false;
	}
}

/* To restart a call, the kernel has moved the thread back onto the instruction that made it. */
void tick_signal_yield_restart(ucontext_t *context)
{
#if defined(__x86_64__)
	greg_t *registers = context->uc_mcontext.gregs;

	/* That instruction leaves its own end in rcx. */
	if (registers[REG_RCX] == registers[REG_RIP] + 2 && next_signal_interrupts(context) &&
	    !always_restarts(registers[REG_RAX], registers[REG_RSI])) {
		registers[REG_RIP] += 2;
		registers[REG_RAX] = -EINTR;
	}
#else
	const uint32_t svc = 0xd4000001;
	mcontext_t *machine = &context->uc_mcontext;

	if (next_signal_interrupts(context) && *(const uint32_t *)machine->pc == svc &&
	    !always_restarts((long)machine->regs[8], (long)machine->regs[1])) {
		machine->pc += sizeof svc;
		machine->regs[0] = -EINTR;
	}
#endif
}
