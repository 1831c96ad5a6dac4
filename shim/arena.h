/* Small blocks of memory that are never freed. */
#pragma once

#include "shim/api.h"

#include <stddef.h>

/* Zeroed and aligned to 16 bytes, or NULL. It takes the process's lock. */
void *arena_take(size_t size) SHIM_API(arena_take);
