/* Defines the modules, stacks and calls that are seen of one process in its spool. */
#pragma once

#include "tools/attach/calls.h"
#include "tools/spool/writer.h"

/* `writer` must outlive it. */
struct stack_table *stack_table_new(struct spool_writer *writer);
void stack_table_free(struct stack_table *table);

/* The id of the stack of those `frames` that lie outside the first `skipped`; 0 if there are none.
 */
uint32_t stack_table_stack(struct stack_table *table, const GPtrArray *frames, guint skipped,
			   bool is_whole);

/* The id of the call's point. */
uint32_t stack_table_point(struct stack_table *table, const GPtrArray *frames,
			   const struct seen_call *call);
