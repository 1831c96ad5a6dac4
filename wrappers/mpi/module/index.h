/* A table in which a key may repeat: its entries stand in the order of their adding. Entries are
 * members of their owners. Each operation takes constant time. The caller locks. */
#pragma once

#include "wrappers/mpi/module/objects.h"

struct index_key {
	uint64_t major, minor;
};

struct index_entry {
	struct index_key key;
	struct index_entry *older, *newer; /* A circle of those with the same key. */
};

/* All zero when empty. */
struct index {
	struct table oldest; /* A pointer to the oldest entry of each key. */
};

#define INDEX_OWNER(entry, type, member) ((type *)((char *)(entry)-offsetof(type, member)))

static inline uint64_t index_hash_key(struct index_key key)
{
	return table_hash(key.major + table_mix(key.minor));
}

static inline uint64_t index_hash_place(const void *place)
{
	return index_hash_key((*(struct index_entry *const *)place)->key);
}

static const struct table_shape index_shape = { sizeof(void *), index_hash_place, 33, true };

/* Where the key's oldest entry is linked, or NULL. */
static inline struct index_entry **index_place(const struct index *index, struct index_key key)
{
	if (unlikely(!index->oldest.slots))
		return NULL;

	struct index_entry **place =
		table_home(index->oldest.slots, index_hash_key(key), sizeof(void *));
	while (*place && ((*place)->key.major != key.major || (*place)->key.minor != key.minor))
		place++;
	return *place ? place : NULL;
}

/* NULL if the key has no entry. The newest is its `older`. */
static inline struct index_entry *index_oldest(const struct index *index, struct index_key key)
{
	struct index_entry **place = index_place(index, key);

	return place ? *place : NULL;
}

/* Returns the key's oldest entry. For lack of memory, `entry` may never be found. */
static inline struct index_entry *index_add(struct index *index, struct index_entry *entry,
					    struct index_key key)
{
	struct index_entry *oldest = index_oldest(index, key);

	if (likely(!oldest)) {
		*entry = (struct index_entry){ key, entry, entry };
		table_add(&index->oldest, &index_shape, &entry);
		return entry;
	}
	*entry = (struct index_entry){ key, oldest->older, oldest };
	oldest->older->newer = entry;
	oldest->older = entry;
	return oldest;
}

static inline void index_remove(struct index *index, struct index_entry *entry)
{
	struct index_entry **place = index_place(index, entry->key);

	if (likely(place && *place == entry)) {
		if (likely(entry->newer == entry))
			table_remove(&index->oldest, &index_shape, place);
		else
			*place = entry->newer;
	}
	entry->older->newer = entry->newer;
	entry->newer->older = entry->older;
}
