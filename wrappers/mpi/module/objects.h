/* What we know of MPI's objects, by handle. Any thread may call in, and nothing here locks. */
#pragma once

#include "shim/format/mpi.h"
#include "wrappers/mpi/module/library.h"

enum {
	HANDLE_BUCKET_BITS = 10
};

/* Entries are never removed: MPI reuses its handles, and then the entry is reused too. */
struct handle_table {
	struct handle_entry *buckets[1 << HANDLE_BUCKET_BITS];
};

struct handle_entry {
	uint64_t handle;
	struct handle_entry *next;
	uint64_t value[];
};

static inline uint64_t handle_hash(uint64_t handle)
{
	return handle * UINT64_C(0x9e3779b97f4a7c15);
}

static inline struct handle_entry **handle_bucket(struct handle_table *table, uint64_t handle)
{
	return &table->buckets[handle_hash(handle) >> (64 - HANDLE_BUCKET_BITS)];
}

/* The handle's value, or NULL. */
static inline void *handle_find(struct handle_table *table, uint64_t handle)
{
	struct handle_entry *entry =
		__atomic_load_n(handle_bucket(table, handle), __ATOMIC_ACQUIRE);

	while (entry && entry->handle != handle)
		entry = entry->next;
	return entry ? entry->value : NULL;
}

/* The handle's value, which starts as `size` zero bytes. NULL if memory has run out. */
void *handle_claim(struct handle_table *table, uint64_t handle, size_t size);

uint32_t object_new_id(void);
void object_name(uint32_t id, const char *name);

uint64_t bytes_hash(uint64_t seed, const void *bytes, size_t size);
uint64_t text_hash(const char *text);
