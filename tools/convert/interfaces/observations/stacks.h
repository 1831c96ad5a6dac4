/* The call stacks that a process defined, with the OTF2 regions of their functions. */
#pragma once

#include "tools/convert/core/model.h"
#include "tools/spool/record.h"

struct stack_function {
	place_t start;
	OTF2_RegionRef region;
	const void *symbol; /* As in struct source_place. */
	bool ours;
};

struct call_stack {
	const struct call_stack *parent; /* Or NULL. */
	const struct stack_function *function;
	uint32_t depth; /* 1 for the outermost. */
};

enum {
	CALL_STACK_DEEPEST = 1024
};

struct call_stacks;

struct call_stacks *call_stacks_new(void);
void call_stacks_free(struct call_stacks *stacks);

/* Takes DEFINE_STACK_FUNCTION and DEFINE_STACK. */
void call_stacks_define(struct call_stacks *stacks, const struct record *record);

/* Registers the regions, once all definitions are in. */
void call_stacks_resolve(struct call_stacks *stacks, const struct process *process);

/* NULL if `id` is not defined. */
const struct call_stack *call_stacks_find(const struct call_stacks *stacks, uint32_t id);
