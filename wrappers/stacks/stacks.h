/* Gives each distinct call stack an id, which is defined in the spool. These are safe in signal
 * handlers, but not under the process's lock. They return 0 if there is no stack to be had. */
#pragma once

#include <stdint.h>
#include <ucontext.h>

/* That of the code which a signal interrupted. */
uint32_t stack_of_signal(const ucontext_t *context);

/* The same for a fatal signal, where no earlier one may stand in for it. */
uint32_t stack_of_crash(const ucontext_t *context);

/* That of the code which called the wrapper that this runs in. */
uint32_t stack_of_caller(void);
