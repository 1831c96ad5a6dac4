/* Whether the module that --heap preloads sees all that the process allocates. */
#pragma once

/* Every sanitizer that has an allocator defines it. */
#define SANITIZER_ALLOCATOR_SYMBOL "__sanitizer_get_allocated_size"

/* NULL if it does; otherwise a sentence that says why the heap is not traced. */
const char *allocator_obstacle(void);
