/* What we know of MPI's objects, by handle. Any thread may call in. */
#pragma once

#include "shim/format/mpi.h"
#include "wrappers/mpi/module/library.h"

/* Values are never removed: MPI reuses its handles, and then the value is reused too. A handle may
 * be 0, which a key may not. */
static inline void *handle_find(const struct map *table, uint64_t handle)
{
	return (void *)map_get(table, handle + 1);
}

/* The handle's value, which starts as `size` zero bytes. NULL if memory has run out. */
void *handle_claim(struct map *table, uint64_t handle, size_t size);

uint32_t object_new_id(void);
void object_name(uint32_t id, const char *name);

uint64_t text_hash(const char *text);
