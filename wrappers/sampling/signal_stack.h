/* The stack that a sampled thread is lent for signals, and the program's own, which it hides.
 *
 * A tick must not touch the program's signal stack, which may be tiny, in use or already freed. So
 * the kernel knows only the lent one, and sigaltstack() keeps the program's on the side. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* For the calling thread. Returns false for lack of memory. */
bool signal_stack_lend(void);
void signal_stack_take_back(void);

/* As sigaltstack() has it. Its size is 0 if there is none. */
stack_t signal_stack_lent(void);

/* The stack that the program believes the thread to have. It stays valid until the thread ends. */
stack_t *signal_stack_of_program(void);

/* Whether the calling code runs on that stack without the kernel's knowledge. */
bool signal_stack_in_use(void);

/* Whether the process has Go's runtime, which asks the kernel itself and takes the answer for its
 * own stack. Signals then stay where the kernel puts them. */
bool signal_stack_is_shared(void);

#define SIGNAL_STACK_AUTODISARM (1U << 31) /* SS_AUTODISARM, which glibc does not define. */

static inline bool signal_stack_holds(const stack_t *stack, uintptr_t address)
{
	return address - (uintptr_t)stack->ss_sp - 1 < stack->ss_size;
}

/* As the kernel has it: a stack that disarms itself is never said to be in use. */
static inline bool signal_stack_is_active(const stack_t *stack, uintptr_t stack_pointer)
{
	return signal_stack_holds(stack, stack_pointer) &&
	       !(stack->ss_flags & SIGNAL_STACK_AUTODISARM);
}
