/* Asks libunwind how a frame leads to its caller's.
 *
 * libunwind's own way of walking a stack takes the loader's lock, keeps a pipe open and makes two
 * system calls a frame. So it is shown only the unwind tables and made-up registers, and what it
 * computes from those is a formula that holds for every frame at that instruction. */
#pragma once

#include "shim/shim.h"

#include <stdint.h>

enum frame_register {
	REGISTER_STACK,
	REGISTER_FRAME,
	/* AArch64's link register; on x86-64 rbx, in which the loader keeps a frame. */
	REGISTER_OTHER,
	REGISTER_COUNT
};

/* A register plus offsets[0]; then, `loads` times, the word at that address plus the next offset.
 */
struct formula {
	uint8_t base; /* REGISTER_COUNT if the value cannot be known. */
	uint8_t loads;
	int32_t offsets[3];
};

enum frame_kind {
	FRAME_OPAQUE, /* Its caller cannot be found. */
	FRAME_OUTERMOST,
	FRAME_CALLED,
};

struct frame_layout {
	enum frame_kind kind;
	struct formula caller_address, caller_registers[REGISTER_COUNT];
};

/* Whether the process has ThreadSanitizer. Its versions of libc's functions may wait for the code
 * that a tick has interrupted, and it takes libunwind's own locking for races. */
bool unwinder_meets_thread_sanitizer(void);

/* Whether loading libunwind has been tried. Until then, every frame would seem opaque. */
bool unwinder_started(void);

/* The layout of a frame that is at `address`, in `object`. Returns the start of its function, or
 * `address` if that is unknown. Under the process's lock; safe in a signal handler. */
uintptr_t unwinder_describe(const struct loaded_object *object, uintptr_t address,
			    struct frame_layout *layout);
