/* Whether the module that --heap preloads sees all that the process allocates. */
#pragma once

/* NULL if it does; otherwise a sentence that says why the heap is not traced. */
const char *allocator_obstacle(void);
