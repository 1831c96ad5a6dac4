/* Trampolines: where the jump at the start of a patched function leads. Each calls passage_enter,
 * and has the instructions that the jump took the place of. They last as long as the process. */
#pragma once

#include "shim/format/patches.h"
#include "shim/shim.h"

struct trampoline {
	const void *function; /* NULL if it is not recorded. */
	uint8_t *start;       /* Of the jump. */
	void (*enter)(void);
	uint8_t call[6], jump[4];
	uint8_t covered_size;
	uint8_t unused[5];
	uintptr_t after_call;
	uint8_t body[PATCH_MOST_MOVED];
} __attribute__((aligned(32)));

SHIM_INLINE const struct trampoline *trampoline_before(uintptr_t after_its_call)
{
	return (const void *)(after_its_call - offsetof(struct trampoline, jump));
}

/* Not while tracerun itself calls the program's code. */
SHIM_INLINE bool trampoline_records(const struct trampoline *trampoline)
{
	return likely(trampoline->function && !(this_thread.muted & INTERFACE_FUNCTIONS));
}

/* Patches an object whose code no thread is running. Returns false if that is refused. Under the
 * process's lock. */
bool trampolines_install(const struct loaded_object *object, const struct plan_item *patches,
			 size_t count);

/* For an address in a trampoline, the one in its function that has the same frame. Any other stays
 * as it is. */
uintptr_t trampoline_origin(uintptr_t address);
