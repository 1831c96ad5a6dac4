/* --functions: what `tracerun` tells the shim to patch, and what the shim records of that. */
#pragma once

#include "shim/format/core.h"

enum patches_definition {
	DEFINE_GLOB = KIND_LONG | KINDS_PATCHES,
};

struct glob_definition {
	uint32_t has_matched; /* In the objects that were searched just then. */
	char text[];
};

/* ---- The answer to SERVICE_PATCHES, which is never stored: items, each a multiple of 8 bytes. */

enum plan_item_kind {
	PLAN_OBJECT, /* uint64_t place in the request. The patches up to the next are its. */
	PLAN_PATCH,
	PLAN_NOTE, /* A sentence. */
	PLAN_GLOB, /* struct glob_definition */
};

struct plan_item {
	uint32_t kind;
	uint32_t size; /* Of the payload, which follows. */
};

enum {
	PATCH_JUMP_SIZE = 5,
	PATCH_MOST_COVERED = 20,
	PATCH_MOST_MOVED = 38,
};

/* Addresses are those of the file. */
struct patch {
	uint64_t function;
	uint64_t start; /* Of the jump. */
	/* If a call is moved, it returns here. Its code finds that in the 8 bytes before it. */
	uint64_t after_call;
	/* A bit for each byte of `moved` that begins a 32-bit distance, which is as from address 0.
	 */
	uint64_t distances;
	uint8_t covered[PATCH_MOST_COVERED],
		covered_size;                        /* The instructions that the jump breaks. */
	uint8_t moved[PATCH_MOST_MOVED], moved_size; /* What does their work, and jumps back. */
	/* It is not recorded. It acts by who calls it, so it must see its true return address. */
	uint8_t only_needs_caller;
};
