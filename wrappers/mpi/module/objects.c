#include "wrappers/mpi/module/objects.h"

#include <stdlib.h>

void *handle_claim(struct handle_table *table, uint64_t handle, size_t size)
{
	struct handle_entry **place, *entry, *fresh = NULL;

	while (!(entry = handle_search(table, handle, &place))) {
		if (!fresh && !(fresh = calloc(1, sizeof *fresh + size)))
			return NULL;
		fresh->handle = handle;
		if (__atomic_compare_exchange_n(place, &entry, fresh, false, __ATOMIC_RELEASE,
						__ATOMIC_RELAXED))
			return fresh->value;
	}
	free(fresh);
	return entry->value;
}

uint32_t object_new_id(void)
{
	static uint32_t next = OBJECT_FIRST_FREE;

	return __atomic_fetch_add(&next, 1, __ATOMIC_RELAXED);
}

void object_name(uint32_t id, const char *name)
{
	char kept[MPI_MAX_OBJECT_NAME] = "";

	if (!id)
		return;
	memcpy(kept, name, strnlen(name, sizeof kept - 1));
	definition_put(DEFINE_MPI_NAME, &id, sizeof id, kept, strlen(kept) + 1);
}

uint64_t bytes_hash(uint64_t seed, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		seed = handle_hash(seed + ((const unsigned char *)bytes)[i] + 1);
		seed ^= seed >> 32;
	}
	return seed;
}

uint64_t text_hash(const char *text)
{
	return text ? bytes_hash(0, text, strlen(text)) : 0;
}
