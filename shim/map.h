/* A table from numbers to numbers. It is read without locks, and changed under the process's lock
 * or another of the caller's. A key is neither 0 nor TABLE_DROPPED. */
#pragma once

#include "shim/table.h"

/* All zero, it is empty. */
struct map {
	struct table table;
};

struct map_entry {
	uintptr_t key, value;
};

/* 0 if there is none. */
SHIM_INLINE uintptr_t map_get(const struct map *map, uintptr_t key)
{
	const struct map_entry *entry = table_find(&map->table, key, sizeof *entry);

	return likely(entry) ? __atomic_load_n(&entry->value, __ATOMIC_ACQUIRE) : 0;
}

/* Returns false for lack of memory. */
bool map_set(struct map *map, uintptr_t key, uintptr_t value) SHIM_API(map_set);

/* Takes the value from each key that `stays` denies, or with NULL from all. It needs no lock. */
void map_forget(struct map *map, bool (*stays)(const void *key));
