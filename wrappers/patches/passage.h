/* What happens as a patched function is entered and as it returns. A compiler may keep a value in
 * any register across a call of a function that it knows, so passage_registers.S keeps them all:
 * the general ones around the quick paths, which use no others, and the rest too around the slow
 * ones. */
#pragma once

#include "shim/shim.h"

struct trampoline;
struct return_target;

/* The top of the stack, as passage_registers.S finds it. */
struct passage {
	uintptr_t origin; /* In the trampoline or the stub. */
	const void *site; /* The return address. */
};

/* Where a trampoline goes on. A stub calls the function anew, so it takes `site` off the stack. */
struct next_step {
	uintptr_t address; /* 0 for the slow path. */
	uintptr_t is_stub;
};

#pragma GCC visibility push(hidden)

void passage_enter(void);
void passage_return(void);

/* Whether the processor has more to save than the SSE registers. */
extern bool passage_has_xsave;

/* `taken` starts as 0, and is as for stream_try_put_word(). */
struct next_step passage_enter_quickly(struct passage *passage, uint64_t *taken);
struct next_step passage_enter_slowly(struct passage *passage, const uint64_t *taken);
struct next_step passage_return_quickly(struct passage *passage, uint64_t *taken);
struct next_step passage_return_slowly(struct passage *passage, const uint64_t *taken);

/* `frame` is where the return address lay, or 0. */
void passage_record_leave(const struct return_target *target, uintptr_t frame);

#pragma GCC visibility pop
