#include "shim/map.h"

bool map_set(struct map *map, uintptr_t key, uintptr_t value)
{
	static const struct table_shape shape = { sizeof(struct map_entry), table_hash_key, 50 };
	struct map_entry *entry = table_find(&map->table, key, sizeof *entry);

	if (entry)
		__atomic_store_n(&entry->value, value, __ATOMIC_RELEASE);
	return entry || table_add(&map->table, &shape, &(struct map_entry){ key, value });
}

void map_forget(struct map *map, bool (*stays)(const void *key))
{
	struct table table = { __atomic_load_n(&map->table.slots, __ATOMIC_ACQUIRE) };

	for (struct map_entry *entry = NULL; (entry = table_next(&table, sizeof *entry, entry));)
		if (entry->value && !(stays && stays((const void *)entry->key)))
			__atomic_store_n(&entry->value, 0, __ATOMIC_RELAXED);
}
