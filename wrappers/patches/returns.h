/* Return stubs. A patched function is called anew from one, and so returns there. Each stands for
 * one function and one return address, and keeps nothing of a single call. So jumps, coroutines and
 * forks need no care, and its unwind table leads exceptions and debuggers on to the true caller. */
#pragma once

#include "wrappers/patches/layout.h"
#include "wrappers/patches/trampolines.h"

struct return_target {
	const void *site;
	const void *body; /* The trampoline's. */
	const void *function;
	const struct trampoline *trampoline;
};

struct return_stubs {
	uintptr_t start;
	size_t size;       /* 0 until they are loaded. */
	struct map by_key; /* See return_stub_key(). */
};

extern __attribute__((visibility("hidden"))) struct return_stubs return_stubs;

/* Returns false if their library cannot be loaded. Not under the process's lock. */
bool return_stubs_load(void);

SHIM_INLINE const struct return_target *return_target_of(uintptr_t in_stub)
{
	return (const void *)((in_stub & -(uintptr_t)RETURN_STUB_SIZE) + (size_t)RETURN_STUBS_SIZE);
}

/* NULL unless `address` is in a stub. */
SHIM_INLINE const struct return_target *return_target_at(uintptr_t address)
{
	return address - return_stubs.start < return_stubs.size ? return_target_of(address) : NULL;
}

SHIM_INLINE uintptr_t return_stub_key(const struct trampoline *trampoline, const void *site)
{
	return ((table_hash((uintptr_t)trampoline) + (uintptr_t)site) & INT64_MAX) + 1;
}

/* 0 if there is none yet. */
SHIM_INLINE uintptr_t return_stub_find(const struct trampoline *trampoline, const void *site)
{
	uintptr_t stub = map_get(&return_stubs.by_key, return_stub_key(trampoline, site));
	const struct return_target *target = return_target_of(stub);

	return stub && target->site == site && target->trampoline == trampoline ? stub : 0;
}

/* 0 if there is no room. */
uintptr_t return_stub_make(const struct trampoline *trampoline, const void *site);
