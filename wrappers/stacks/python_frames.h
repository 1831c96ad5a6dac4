/* Puts a thread's Python frames in the place of the native frames that run them. */
#pragma once

#include "wrappers/python/frames.h"
#include "wrappers/stacks/walk.h"

/* Stack functions, the innermost first. */
struct frame_list {
	uint32_t *functions;
	size_t count, capacity;
	bool exact; /* They name lines, and not only functions. */
};

/* For a native frame of the interpreter, whose stack ends at `end`: adds the Python frames that it
 * runs. Returns whether those stand for it. */
bool python_frames_add(struct python_walk *walk, const struct frame_rule *rule, uintptr_t end,
		       struct frame_list *list);

/* Adds those that no native frame has claimed. */
void python_frames_add_rest(struct python_walk *walk, struct frame_list *list);
