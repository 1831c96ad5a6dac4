#include "wrappers/sampling/signal_stack.h"

#include "shim/shim.h"

#include <errno.h>
#include <link.h>
#include <sys/mman.h>

enum {
	/* Handlers that were installed by a raw system call run on it too, as do Go's. */
	STACK_SIZE = 512 << 10,
	GUARD_SIZE = 64 << 10,
};

static SHIM_THREAD_LOCAL stack_t lent, programs;

stack_t signal_stack_lent(void)
{
	return lent;
}

stack_t *signal_stack_of_program(void)
{
	return &programs;
}

bool signal_stack_in_use(void)
{
	return lent.ss_size && signal_stack_is_active(&programs, CALL_FRAME);
}

bool signal_stack_is_shared(void)
{
	return real_find_in(_r_debug.r_map, "_cgo_topofstack") || real_find("_cgo_topofstack");
}

static stack_t stack_in_kernel(void)
{
	stack_t stack = { 0 };

	SYS(sigaltstack, NULL, &stack);
	return stack;
}

/* With signals blocked. If the kernel refuses, the thread is running on the program's stack. */
static void hide_programs_stack(void)
{
	stack_t current = stack_in_kernel();

	if (current.ss_sp == lent.ss_sp)
		return;
	programs = current;
	programs.ss_flags &= ~SS_ONSTACK;
	if (!current.ss_size || !signal_stack_is_shared())
		SYS(sigaltstack, &lent, NULL);
}

bool signal_stack_lend(void)
{
	char *memory = lent.ss_sp ?: memory_map(STACK_SIZE);

	if (!memory)
		return false;

	uint64_t mask = signals_block();
	SYS(mprotect, memory, GUARD_SIZE, PROT_NONE);
	lent = (stack_t){ .ss_sp = memory, .ss_size = STACK_SIZE };
	hide_programs_stack();
	signals_restore(mask);
	return true;
}

void signal_stack_take_back(void)
{
	if (!lent.ss_size)
		return;

	uint64_t mask = signals_block();
	if (stack_in_kernel().ss_sp != lent.ss_sp || !SYS(sigaltstack, &programs, NULL)) {
		memory_unmap(lent.ss_sp, lent.ss_size);
		lent = (stack_t){ 0 };
	}
	signals_restore(mask);
}

/* With signals blocked, and the lent stack in the kernel. The kernel still judges `wanted`. */
static int exchange_hidden(const stack_t *wanted, stack_t *earlier)
{
	stack_t before = programs;

	if (signal_stack_in_use())
		before.ss_flags |= SS_ONSTACK;
	if (wanted && (before.ss_flags & SS_ONSTACK)) {
		errno = EPERM;
		return -1;
	}
	if (REAL(sigaltstack)(wanted, earlier))
		return -1;
	if (earlier && !(earlier->ss_flags & SS_ONSTACK))
		*earlier = before;
	return 0;
}

SHIM_EXPORT int sigaltstack(const stack_t *wanted, stack_t *earlier)
{
	if (!lent.ss_size || process_in_vfork_child())
		return REAL(sigaltstack)(wanted, earlier);

	uint64_t mask = signals_block();
	int result = stack_in_kernel().ss_sp == lent.ss_sp ? exchange_hidden(wanted, earlier)
							   : REAL(sigaltstack)(wanted, earlier);
	if (wanted)
		hide_programs_stack();
	signals_restore(mask);
	return result;
}
