#include "wrappers/mpi/module/objects.h"

void *handle_claim(struct map *table, uint64_t handle, size_t size)
{
	void *value = handle_find(table, handle);

	if (value)
		return value;
	process_lock();
	if (!(value = handle_find(table, handle)) && (value = arena_take(size)) &&
	    !map_set(table, handle + 1, (uintptr_t)value))
		value = NULL;
	process_unlock();
	return value;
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

uint64_t text_hash(const char *text)
{
	return text ? table_hash_bytes(text, strlen(text)) : 0;
}
