#include "wrappers/stacks/memo.h"

#include "shim/memory.h"
#include "shim/objects.h"

enum {
	FIRST_CAPACITY = 512
};

static void store(struct memo_table *table, uint64_t key, uint64_t value)
{
	uint64_t found;
	struct memo_entry *entry = memo_search(table, key, &found);

	table->taken += !found;
	__atomic_store_n(&entry->value, value, __ATOMIC_RELEASE);
	__atomic_store_n(&entry->key, key, __ATOMIC_RELEASE);
}

/* The old table stays mapped, for readers that are still in it. */
static bool grow(struct memo *memo)
{
	const struct memo_table *old = memo->table;
	size_t capacity = old ? 2 * (old->mask + 1) : FIRST_CAPACITY;
	struct memo_table *table = memory_map(sizeof *table + capacity * sizeof *table->entries);

	if (!table)
		return false;
	table->mask = capacity - 1;
	for (size_t i = 0; old && i <= old->mask; i++)
		if (old->entries[i].value)
			store(table, old->entries[i].key, old->entries[i].value);
	__atomic_store_n(&memo->table, table, __ATOMIC_RELEASE);
	return true;
}

bool memo_set(struct memo *memo, uint64_t key, uint64_t value)
{
	if ((!memo->table || 2 * memo->table->taken > memo->table->mask) && !grow(memo))
		return false;
	store(memo->table, key, value);
	return true;
}

void memo_forget_unloaded(struct memo *memo)
{
	struct memo_table *table = __atomic_load_n(&memo->table, __ATOMIC_ACQUIRE);

	for (size_t i = 0; table && i <= table->mask; i++) {
		struct memo_entry *entry = &table->entries[i];
		uint64_t address = __atomic_load_n(&entry->key, __ATOMIC_ACQUIRE);

		if (address && entry->value && !object_exists_at((const void *)address))
			__atomic_store_n(&entry->value, 0, __ATOMIC_RELAXED);
	}
}
