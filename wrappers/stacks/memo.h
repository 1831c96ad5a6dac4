/* A growing map from numbers to numbers, neither ever 0, that is read without locks. It is changed
 * only under the process's lock. All zero, it is empty. */
#pragma once

#include "shim/api.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct memo_entry {
	uint64_t key, value;
};

struct memo_table {
	size_t mask, taken;
	struct memo_entry entries[];
};

struct memo {
	struct memo_table *table;
};

SHIM_INLINE uint64_t memo_hash(uint64_t key)
{
	key *= UINT64_C(0x9e3779b97f4a7c15);
	return key ^ key >> 32;
}

/* The entry of `key`, or the free one where it belongs. */
SHIM_INLINE struct memo_entry *memo_search(struct memo_table *table, uint64_t key, uint64_t *found)
{
	for (size_t i = memo_hash(key);; i++) {
		struct memo_entry *entry = &table->entries[i & table->mask];

		*found = __atomic_load_n(&entry->key, __ATOMIC_ACQUIRE);
		if (likely(*found == key) || !*found)
			return entry;
	}
}

/* 0 if there is none. */
SHIM_INLINE uint64_t memo_get(const struct memo *memo, uint64_t key)
{
	struct memo_table *table = __atomic_load_n(&memo->table, __ATOMIC_ACQUIRE);
	uint64_t found = 0;
	const struct memo_entry *entry = table ? memo_search(table, key, &found) : NULL;

	return found ? __atomic_load_n(&entry->value, __ATOMIC_ACQUIRE) : 0;
}

/* Returns false for lack of memory. */
bool memo_set(struct memo *memo, uint64_t key, uint64_t value);

/* For keys that are addresses: drops those that lie in no loaded object. Not under the lock. */
void memo_forget_unloaded(struct memo *memo);
