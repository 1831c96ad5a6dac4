/* Memory that owes nothing to the program's malloc. All of it comes zeroed, or as NULL. */
#pragma once

#include "shim/api.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whole pages. */
void *memory_map(size_t size) SHIM_API(memory_map);
void memory_unmap(void *memory, size_t size) SHIM_API(memory_unmap);

/* Whole pages that a forked child finds zeroed, however it was forked. */
void *memory_map_unshared(size_t size);

/* Whether the word at `address` can be read just now. Unlike the next, no sandbox forbids it. */
bool memory_is_readable(uintptr_t address);

/* Copies from memory of the program's that may be gone, and returns whether it was there. */
bool memory_read(void *copy, const void *address, size_t size);
