/* Works out the frame pointer of a function from its stack pointer. */
#pragma once

#include "tools/attach/remote_memory.h"

/* `function` is where it starts. Returns 0 if it keeps none, or none is found. */
uint64_t frame_pointer_find(struct remote_stack *stack, uint64_t function, uint64_t stack_pointer,
			    bool (*is_code)(uint64_t address, void *data), void *data);
