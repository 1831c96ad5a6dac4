/* The call stacks that a process defined, with the OTF2 regions of their functions. */
#pragma once

#include "tools/convert/core/catalogue.h"
#include "tools/spool/record.h"

/* A path of functions, inlined ones included. Equal paths are one struct. */
struct call_stack {
	const struct call_stack *parent; /* Or NULL. */
	OTF2_RegionRef region;
	const void *symbol; /* That holds its code: see struct source_place. */
	uint32_t depth;     /* 1 for the outermost. */
	bool ours;
};

/* A stack as the spool has it, down to the instruction in each frame. Its links are to itself or to
 * shorter ones, and each may be NULL. */
struct stored_stack {
	const struct call_stack *path;
	const struct stored_stack *outside_wrapper; /* What called the innermost of our frames. */
	const struct stored_stack *outside_runtime; /* Without the runtime's frames at its end. */
	const struct stored_stack *best_site;       /* The innermost with the lowest origin. */
	place_t instruction;                        /* Or 0. */
	enum code_origin origin;
};

enum {
	CALL_STACK_DEEPEST = 1024
};

struct call_stacks;

struct call_stacks *call_stacks_new(void);
void call_stacks_free(struct call_stacks *stacks);

/* Takes DEFINE_STACK_FUNCTION and DEFINE_STACK. */
void call_stacks_define(struct call_stacks *stacks, const struct record *record);

/* Before they are resolved: keeps the addresses of the paths that are known. */
void call_stacks_take_over(struct call_stacks *stacks, struct call_stacks *earlier);

/* Registers the regions, once all definitions are in. */
void call_stacks_resolve(struct call_stacks *stacks, const struct process *process);

/* NULL if `id` is not defined. */
const struct stored_stack *call_stacks_find(const struct call_stacks *stacks, uint32_t id);
