/* What we know of MPI's objects, by handle. Any thread may call in, and nothing here locks. */
#pragma once

#include "shim/format/mpi.h"
#include "wrappers/mpi/module/library.h"

enum {
	HANDLE_BUCKET_BITS = 10,
	HANDLE_BRANCH_BITS = 2,
};

/* Entries are never removed: MPI reuses its handles, and then the entry is reused too. A bucket is
 * a tree that branches on the further bits of the hash, so it stays shallow however many there are.
 */
struct handle_table {
	struct handle_entry *buckets[1 << HANDLE_BUCKET_BITS];
};

struct handle_entry {
	uint64_t handle;
	struct handle_entry *children[1 << HANDLE_BRANCH_BITS];
	uint64_t value[];
};

static inline uint64_t handle_hash(uint64_t handle)
{
	return handle * UINT64_C(0x9e3779b97f4a7c15);
}

/* The handle's entry or NULL, and where it is linked or would be. */
static inline struct handle_entry *handle_search(struct handle_table *table, uint64_t handle,
						 struct handle_entry ***place)
{
	uint64_t hash = handle_hash(handle);
	struct handle_entry *entry;

	*place = &table->buckets[hash >> (64 - HANDLE_BUCKET_BITS)];
	hash <<= HANDLE_BUCKET_BITS;
	while ((entry = __atomic_load_n(*place, __ATOMIC_ACQUIRE)) && entry->handle != handle) {
		*place = &entry->children[hash >> (64 - HANDLE_BRANCH_BITS)];
		hash <<= HANDLE_BRANCH_BITS;
	}
	return entry;
}

/* The handle's value, or NULL. */
static inline void *handle_find(struct handle_table *table, uint64_t handle)
{
	struct handle_entry **place, *entry = handle_search(table, handle, &place);

	return entry ? entry->value : NULL;
}

/* The handle's value, which starts as `size` zero bytes. NULL if memory has run out. */
void *handle_claim(struct handle_table *table, uint64_t handle, size_t size);

uint32_t object_new_id(void);
void object_name(uint32_t id, const char *name);

uint64_t bytes_hash(uint64_t seed, const void *bytes, size_t size);
uint64_t text_hash(const char *text);
