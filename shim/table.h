/* The hash table of the traced process. Its entries are of one size and start with a word, the key,
 * that is 0 in a free entry. Probing goes upwards from a hash's home and never wraps, since the
 * table ends in free entries.
 *
 * One thread changes it at a time. Others may search meanwhile, even in a signal handler, unless it
 * `is_private`. Nothing here calls libc. */
#pragma once

#include "shim/api.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zero, it is empty. */
struct table {
	/* The entries' address, with the shift that turns a hash into an index in its low bits. One
	 * word, so that a reader sees both change together. */
	uintptr_t slots;
	size_t taken;
};

struct table_shape {
	size_t entry_size; /* In whole words. */
	uint64_t (*hash)(const void *entry);
	unsigned most_percent; /* Of the entries that may be taken. */
	/* Readers hold the writers' lock. Entries may then be removed, and old memory is freed. */
	bool is_private;
};

/* Stored over a key, it gives the entry up while there may be readers. */
#define TABLE_DROPPED UINTPTR_MAX

/* Only the upper bits of the result are well mixed. */
SHIM_INLINE uint64_t table_hash(uint64_t number)
{
	return number * UINT64_C(0x9e3779b97f4a7c15);
}

/* For a hash whose lower bits are used, or that is hashed again. */
SHIM_INLINE uint64_t table_mix(uint64_t number)
{
	return table_hash(number) ^ table_hash(number) >> 32;
}

uint64_t table_hash_bytes(const void *bytes, size_t size) SHIM_API(table_hash_bytes);

/* `slots` is not 0. */
SHIM_INLINE void *table_home(uintptr_t slots, uint64_t hash, size_t entry_size)
{
	return (char *)(slots & ~(uintptr_t)63) + (hash >> (slots & 63)) * entry_size;
}

/* The entry with `key`, in a table whose hash is table_hash_key(); or NULL. */
SHIM_INLINE void *table_find(const struct table *table, uintptr_t key, size_t entry_size)
{
	uintptr_t slots = __atomic_load_n(&table->slots, __ATOMIC_ACQUIRE);

	if (unlikely(!slots))
		return NULL;
	for (char *entry = table_home(slots, table_hash(key), entry_size);; entry += entry_size) {
		uintptr_t found = __atomic_load_n((uintptr_t *)entry, __ATOMIC_ACQUIRE);

		if (!found)
			return NULL;
		if (likely(found == key))
			return entry;
	}
}

uint64_t table_hash_key(const void *entry) SHIM_API(table_hash_key);

/* Copies an entry that is not there yet. Returns the copy, or NULL for lack of memory. */
void *table_add(struct table *table, const struct table_shape *shape, const void *entry)
	SHIM_API(table_add);

/* Only in a private table. Other entries may move. */
void table_remove(struct table *table, const struct table_shape *shape, void *entry)
	SHIM_API(table_remove);

/* The entry after `previous`, or with NULL the first; NULL at the end. */
void *table_next(const struct table *table, size_t entry_size, const void *previous);
