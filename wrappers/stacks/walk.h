/* Walks the calling thread's stack without frame pointers. Safe in a signal handler, whatever it
 * interrupted: an instruction that was met before costs no lock and no system call. */
#pragma once

#include "shim/format.h"
#include "shim/shim.h"
#include "wrappers/stacks/unwinder.h"

#include <ucontext.h>

/* What is known of any frame that is at one instruction. */
struct frame_rule {
	struct frame_layout layout;
	place_t place; /* 0 in generated code. */
	/* Stack functions: the whole function, and this instruction of it. */
	uint32_t function, instruction;
	bool in_libc, in_mpi_module, in_python, is_python_evaluator;
};

struct walk {
	uintptr_t address; /* In the frame's current instruction. */
	uintptr_t registers[REGISTER_COUNT];
};

/* Starts at the calling function, which must not return before the walk is over. */
SHIM_INLINE struct walk walk_from_here(void)
{
	struct walk walk = { 0 };

#if defined(__x86_64__)
	__asm__ volatile("mov %%rsp, %1; mov %%rbp, %2; lea 0(%%rip), %0; dec %0"
			 : "=a"(walk.address), "=c"(walk.registers[REGISTER_STACK]),
			   "=d"(walk.registers[REGISTER_FRAME])
			 :
			 : "cc");
#else
	__asm__ volatile("mov x9, sp; stp x9, x29, [%1]; str x30, [%1, 16]; adr %0, ."
			 : "=r"(walk.address)
			 : "r"(walk.registers)
			 : "x9", "memory");
#endif
	return walk;
}

/* Starts where a signal interrupted the thread. */
struct walk walk_from_signal(const ucontext_t *context);

/* The rule of the current frame; never NULL. Not under the process's lock. */
const struct frame_rule *walk_rule(const struct walk *walk);

/* Moves to the caller's frame, by the current frame's rule. Returns false if there is none. */
bool walk_step(struct walk *walk, const struct frame_rule *rule);

/* The stack function for a line of a script. Not under the process's lock. */
uint32_t walk_function_of_script(place_t function, place_t line);
