#include "wrappers/pthread/lock_table.h"

enum {
	FIRST_TABLE_BITS = 6,
	PROBE_TAIL = 64,
};

static const struct lock_entry no_locks[2] __attribute__((aligned(64)));
#define EMPTY_TABLE ((uintptr_t)no_locks + 63)

uintptr_t lock_table = EMPTY_TABLE;

static size_t entry_count, used_count;

static void forget_locks(void)
{
	lock_table = EMPTY_TABLE;
	entry_count = used_count = 0;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_locks);

static struct lock_entry *first_entry(uintptr_t table)
{
	return (struct lock_entry *)(table & ~(uintptr_t)63);
}

/* Returns false if the probe reaches the last of `count` entries, which must stay free. */
static bool store(uintptr_t table, size_t count, struct lock_entry added)
{
	struct lock_entry *entry = lock_home(table, added.address);

	while (entry->address)
		entry++;
	if (entry + 1 >= first_entry(table) + count)
		return false;
	entry->lock = added.lock;
	__atomic_store_n(&entry->address, added.address, __ATOMIC_RELEASE);
	return true;
}

/* The old table stays mapped, for readers that are still in it. */
static bool grow(void)
{
	unsigned bits = entry_count ? 65 - (lock_table & 63) : FIRST_TABLE_BITS;
	size_t count = ((size_t)1 << bits) + PROBE_TAIL;
	void *memory = memory_map(count * sizeof(struct lock_entry));
	uintptr_t larger = (uintptr_t)memory + (64 - bits);

	if (!memory)
		return false;
	for (size_t i = 0; i < entry_count; i++)
		if (first_entry(lock_table)[i].address)
			store(larger, count, first_entry(lock_table)[i]);
	entry_count = count;
	__atomic_store_n(&lock_table, larger, __ATOMIC_RELEASE);
	return true;
}

bool lock_table_add(const void *address, struct lock *lock)
{
	struct lock_entry added = { address, lock };

	if (2 * used_count + PROBE_TAIL >= entry_count && !grow())
		return false;
	used_count++;
	return store(lock_table, entry_count, added) ||
	       (grow() && store(lock_table, entry_count, added));
}
