/* --max-depth: follows how deep a stream is in instrumented functions. `frame` is the stack pointer
 * at the hook, which shows the calls that a jump or an exception has left without a leave. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct depth_limit;

/* Both return whether the event is within the limit. `*own` is the stream's, and starts as NULL. */
bool depth_limit_enter(struct depth_limit **own, uint32_t point, uintptr_t frame);
bool depth_limit_leave(struct depth_limit **own, uint32_t point, uintptr_t frame);

/* NULL is ignored. */
void depth_limit_free(struct depth_limit *limit);
