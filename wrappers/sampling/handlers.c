#include "wrappers/sampling/handlers.h"

#include "shim/shim.h"
#include "wrappers/sampling/crash.h"
#include "wrappers/sampling/kernel_action.h"
#include "wrappers/sampling/signal_stack.h"
#include "wrappers/sampling/tick_signal.h"

#include <ucontext.h>

enum {
	FRAME_ALIGNMENT = 64, /* That of the vector registers in it. */
	RED_ZONE = 128,
};

static bool started;
static struct kernel_action programs_actions[LAST_SIGNAL + 1];

/* In handler_entry.S. It calls handler_move_frame(), follows the frame and jumps to handler_run().
 * `frame` is the stack pointer at its entry. */
signal_handler handler_entry;
intptr_t handler_move_frame(int number, siginfo_t *info, ucontext_t *context, char *frame);
void handler_run(int number, siginfo_t *info, ucontext_t *context, char *frame);

/* ---- The kernel's frame */

#if defined(__x86_64__)

/* If not, another handler has passed the signal on by calling the one that it replaced. */
static bool is_kernels_frame(const siginfo_t *info, const ucontext_t *context, const char *frame)
{
	return (const char *)context == frame + sizeof(void *);
}

static uintptr_t interrupted_stack(const ucontext_t *context)
{
	return context->uc_mcontext.gregs[REG_RSP];
}

static void shift_pointers(ucontext_t *context, intptr_t shift)
{
	if (context->uc_mcontext.fpregs)
		context->uc_mcontext.fpregs = (void *)((char *)context->uc_mcontext.fpregs + shift);
}

#else

static bool is_kernels_frame(const siginfo_t *info, const ucontext_t *context, const char *frame)
{
	return (const char *)info == frame && (const void *)context == info + 1;
}

static uintptr_t interrupted_stack(const ucontext_t *context)
{
	return context->uc_mcontext.sp;
}

static void shift_pointers(ucontext_t *context, intptr_t shift)
{
	for (struct _aarch64_ctx *part = (void *)context->uc_mcontext.__reserved; part->magic;
	     part = (void *)((char *)part + part->size))
		if (part->magic == EXTRA_MAGIC)
			((struct extra_context *)part)->datap += shift;
}

#endif

/* Where a frame of `size` bytes would start untraced; or 0 if it would not fit. */
static uintptr_t untraced_place(uintptr_t interrupted, uintptr_t frame, size_t size)
{
	const stack_t *stack = signal_stack_of_program();
	bool changes_stack = stack->ss_size && !signal_stack_is_active(stack, interrupted);
	uintptr_t top =
		changes_stack ? (uintptr_t)stack->ss_sp + stack->ss_size : interrupted - RED_ZONE;
	uintptr_t place = top - size - (top - size - frame) % FRAME_ALIGNMENT;

	return !stack->ss_size || signal_stack_holds(stack, place) ? place : 0;
}

/* Returns how far it has moved. */
intptr_t handler_move_frame(int number, siginfo_t *info, ucontext_t *context, char *frame)
{
	stack_t lent = signal_stack_lent();

	if (!is_kernels_frame(info, context, frame) ||
	    !signal_stack_holds(&lent, (uintptr_t)frame) ||
	    signal_stack_holds(&lent, interrupted_stack(context)))
		return 0;

	size_t size = (char *)lent.ss_sp + lent.ss_size - frame;
	uintptr_t place = untraced_place(interrupted_stack(context), (uintptr_t)frame, size);
	if (!place)
		return 0;

	/* Not memcpy(), which a sanitizer would check. A fault here ends the process as the
	 * kernel's own failure to write the frame would. */
	for (size_t i = size / sizeof(uint64_t); i--;)
		((volatile uint64_t *)place)[i] = ((const uint64_t *)frame)[i];

	intptr_t shift = (intptr_t)(place - (uintptr_t)frame);
	shift_pointers((ucontext_t *)((char *)context + shift), shift);
	return shift;
}

/* ---- Running a handler */

/* Does with the program's stack what the kernel does on entering a handler. Returns whether that
 * stack is hidden. */
static __attribute__((noinline)) bool show_programs_stack(ucontext_t *context)
{
	stack_t lent = signal_stack_lent(), *programs = signal_stack_of_program();

	if (!lent.ss_size || context->uc_stack.ss_sp != lent.ss_sp ||
	    signal_stack_holds(&lent, CALL_FRAME))
		return false;
	context->uc_stack = *programs;
	if (programs->ss_flags & SIGNAL_STACK_AUTODISARM)
		*programs = (stack_t){ .ss_flags = SS_DISABLE };
	return true;
}

/* And on returning, which sets the stack that the context names. By now the handler may be on
 * another thread. */
static __attribute__((noinline)) void hide_programs_stack(ucontext_t *context)
{
	signals_block();
	if (!signal_stack_lent().ss_size)
		return;
	*signal_stack_of_program() = context->uc_stack;
	context->uc_stack = signal_stack_lent();
}

void handler_run(int number, siginfo_t *info, ucontext_t *context, char *frame)
{
	const struct kernel_action *action = &programs_actions[number];
	signal_handler *handler = action->handler;
	bool hidden = false;

	if (is_kernels_frame(info, context, frame)) {
		hidden = show_programs_stack(context);
		signals_restore(context->uc_sigmask.__val[0] | action->mask |
				(action->flags & SA_NODEFER ? 0 : signal_bit(number)));
	}
	handler(number, info, context);
	if (hidden)
		hide_programs_stack(context);
}

/* ---- Installing */

/* No other signal may arrive until the frame has moved. */
static void take_over(int number)
{
	struct kernel_action action = kernel_action_exchange(number, NULL), ours = action;

	if (!(action.flags & SA_ONSTACK) || !kernel_action_catches(&action) ||
	    action.handler == handler_entry || crash_is_handler(action.handler) ||
	    signal_stack_is_shared())
		return;
	programs_actions[number] = action;
	ours.handler = handler_entry;
	ours.flags |= SA_SIGINFO;
	ours.mask = ~UINT64_C(0);
	kernel_action_replace(number, &action, &ours);
}

void handlers_start(void)
{
	if (started)
		return;
	started = true;
	for (int number = 1; number <= LAST_SIGNAL; number++)
		if (number != TICK_SIGNAL && number != TICK_SIGNAL - 1) /* glibc's own. */
			take_over(number);
}

/* SA_RESETHAND leaves our mask and flags behind with SIG_DFL. */
static void show_programs_action(const struct kernel_action *programs, struct sigaction *shown)
{
	bool was_reset = shown->sa_handler == SIG_DFL && (programs->flags & SA_RESETHAND) &&
			 (shown->sa_mask.__val[0] & signal_bit(TICK_SIGNAL));

	if (shown->sa_sigaction == handler_entry)
		shown->sa_sigaction = programs->handler;
	else if (!was_reset)
		return;
	shown->sa_mask.__val[0] = programs->mask;
	if (!(programs->flags & SA_SIGINFO))
		shown->sa_flags &= ~SA_SIGINFO;
}

SHIM_EXPORT int sigaction(int number, const struct sigaction *wanted, struct sigaction *earlier)
{
	int result = REAL(sigaction)(number, wanted, earlier);

	if (result || !started)
		return result;
	if (earlier) {
		crash_show_default(number, earlier);
		show_programs_action(&programs_actions[number], earlier);
	}
	if (wanted)
		crash_watch(number);
	if (wanted && (wanted->sa_flags & SA_ONSTACK) && !process_in_vfork_child())
		take_over(number);
	return 0;
}

static sighandler_t programs_handler(int number, sighandler_t handler)
{
	crash_watch(number);
	if (crash_is_handler(handler))
		return SIG_DFL;
	return (void *)handler == (void *)handler_entry
		       ? (sighandler_t)(void *)programs_actions[number].handler
		       : handler;
}

/* These never ask for a signal stack, but return the handler that they replace. */
#define WRAP_SIGNAL(name)                                                                    \
	SHIM_EXPORT sighandler_t name(int number, sighandler_t handler)                      \
	{                                                                                    \
		return programs_handler(number, REAL_NAMED(signal, #name)(number, handler)); \
	}

WRAP_SIGNAL(signal)
WRAP_SIGNAL(sysv_signal)
WRAP_SIGNAL(__sysv_signal)
WRAP_SIGNAL(sigset)
