/* The accounts of --heap, which the module with malloc() and its kin reports to. All of these keep
 * errno, and do nothing unless the heap is traced. */
#pragma once

#include "shim/shim.h"
#include "wrappers/heap/blocks.h"

/* After an allocation, which may have failed. `site` is where the allocator returns to. */
void heap_allocated(const void *address, size_t size, const void *site) SHIM_API(heap_allocated);

/* Before a block is given back, since another thread may then get its address at once. */
struct block heap_withdraw(const void *address) SHIM_API(heap_withdraw);

/* Then one of these: it has been freed, or a failed realloc() has left it as it was. */
void heap_freed(struct block block) SHIM_API(heap_freed);
void heap_kept(struct block block) SHIM_API(heap_kept);
