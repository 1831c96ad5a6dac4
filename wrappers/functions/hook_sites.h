/* Finds the x86-64 instructions with which a program's code reaches the function hooks. */
#pragma once

#include "shim/shim.h"

SHIM_EXPORT void __cyg_profile_func_enter(void *function, void *site);
SHIM_EXPORT void __cyg_profile_func_exit(void *function, void *site);

struct hook_site {
	uint8_t *code;
	bool enters;   /* Else it is for the exit hook. */
	bool jumps;    /* In place of a call and a return. */
	bool indirect; /* Through the global offset table, as with -fno-plt. */
	bool removed;  /* Its first byte has made it another instruction. */
	bool stubbed;  /* It leads to a stub. */
};

/* The first byte that makes a site do nothing, with its other bytes as they are. */
uint8_t hook_site_removal(const struct hook_site *site);

/* Whether a site starts at `code`, which may be any address. A site is known by where it leads, so
 * that other bytes do not pass for one. */
bool hook_site_at(const struct loaded_object *object, uint8_t *code, struct hook_site *site);

/* Whether the call that returns to `address` is one. */
bool hook_site_before(const struct loaded_object *object, uint8_t *address, struct hook_site *site);

/* The size of the function that starts at `function`, with the padding after it; 0 if unknown. */
size_t function_size(const struct loaded_object *object, const void *function);
