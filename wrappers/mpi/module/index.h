/* A hash table in which a key may repeat: its entries stand in the order of their adding. Entries
 * are members of their owners, so adding cannot fail. Each operation takes constant time. The
 * caller locks. */
#pragma once

#include "wrappers/mpi/module/objects.h"

struct index_key {
	uint64_t major, minor;
};

struct index_entry {
	struct index_key key;
	struct index_entry *older, *newer; /* A circle of those with the same key. */
	struct index_entry *next;          /* In the bucket, which holds only each key's oldest. */
};

/* All zero when empty. */
struct index {
	struct index_entry **buckets; /* While it is NULL, `only_bucket` serves. */
	struct index_entry *only_bucket;
	uint32_t mask, keys;
};

#define INDEX_OWNER(entry, type, member) ((type *)((char *)(entry)-offsetof(type, member)))

void index_grow(struct index *index);

/* Where the key's oldest entry is linked, or would be. */
static inline struct index_entry **index_place(struct index *index, struct index_key key)
{
	uint64_t hash = handle_hash(key.major + handle_hash(key.minor)) >> 32;
	struct index_entry **place =
		index->buckets ? &index->buckets[hash & index->mask] : &index->only_bucket;

	while (*place && ((*place)->key.major != key.major || (*place)->key.minor != key.minor))
		place = &(*place)->next;
	return place;
}

/* NULL if the key has no entry. The newest is its `older`. */
static inline struct index_entry *index_oldest(struct index *index, struct index_key key)
{
	return *index_place(index, key);
}

/* Returns the key's oldest entry. */
static inline struct index_entry *index_add(struct index *index, struct index_entry *entry,
					    struct index_key key)
{
	if (unlikely(index->keys > index->mask))
		index_grow(index);

	struct index_entry **place = index_place(index, key), *oldest = *place;

	if (likely(!oldest)) {
		*entry = (struct index_entry){ key, entry, entry };
		index->keys++;
		return *place = entry;
	}
	*entry = (struct index_entry){ key, oldest->older, oldest };
	oldest->older->newer = entry;
	oldest->older = entry;
	return oldest;
}

static inline void index_remove(struct index *index, struct index_entry *entry)
{
	struct index_entry **place = index_place(index, entry->key);

	if (likely(entry->newer == entry)) {
		*place = entry->next;
		index->keys--;
		return;
	}
	if (*place == entry) {
		*place = entry->newer;
		entry->newer->next = entry->next;
	}
	entry->older->newer = entry->newer;
	entry->newer->older = entry->older;
}
