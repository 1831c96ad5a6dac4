/* Finds who made a wrapped call, from a stack that was taken while it ran. */
#pragma once

#include "tools/convert/core/lookahead.h"
#include "tools/convert/interfaces/observations/stacks.h"
#include "tools/spool/reader.h"

/* The stack of the caller, or NULL. `ahead` stands just after the call's enter. */
const struct stored_stack *caller_ahead(const struct call_stacks *stacks,
					const struct point_entry *call, struct lookahead *ahead);

/* The innermost line of the program in a stack that has a `best_site`. */
OTF2_StringRef caller_site(const struct process *process, const struct stored_stack *stack);

/* If a library made the call, gives it the innermost line of the program that led there. */
void caller_improve_site(const struct process *process, const struct stored_stack *caller,
			 struct point_entry *call);
