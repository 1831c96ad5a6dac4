#include "wrappers/pthread/lock_table.h"

enum {
	FIRST_TABLE_BITS = 6,
	PROBE_TAIL = 64,
	MOST_LOCKS = 1 << 18,
};

static const struct lock no_locks[2] __attribute__((aligned(64)));
#define EMPTY_TABLE ((uintptr_t)no_locks + 63)

uintptr_t lock_table = EMPTY_TABLE;

static size_t entry_count;
static uint32_t last_id;
static bool full;

static void forget_locks(void)
{
	lock_table = EMPTY_TABLE;
	entry_count = last_id = 0;
	full = false;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_locks);

static struct lock *first_entry(uintptr_t table)
{
	return (struct lock *)(table & ~(uintptr_t)63);
}

/* Returns NULL if the probe reaches the last of `count` entries, which must stay free. */
static const struct lock *store(uintptr_t table, size_t count, struct lock lock)
{
	struct lock *entry = lock_home(table, lock.address);
	const void *address = lock.address;

	while (entry->address)
		entry++;
	if (entry + 1 >= first_entry(table) + count)
		return NULL;
	lock.address = NULL;
	*entry = lock;
	__atomic_store_n(&entry->address, address, __ATOMIC_RELEASE);
	return entry;
}

/* The old table stays mapped, for readers that are still in it. */
static bool grow(void)
{
	unsigned bits = entry_count ? 65 - (lock_table & 63) : FIRST_TABLE_BITS;
	size_t count = ((size_t)1 << bits) + PROBE_TAIL;
	void *memory = memory_map(count * sizeof(struct lock));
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

static const struct lock *add(const void *address, place_t place)
{
	struct lock_definition definition = { .id = last_id + 1, .address = place };
	struct lock lock = { .address = address, .id = definition.id };

	if (last_id == MOST_LOCKS) {
		definition_note("it used more than 262,144 locks; the later ones have calls, but "
				"no lock records");
		return NULL;
	}
	if ((2 * (size_t)last_id + PROBE_TAIL >= entry_count && !grow()) ||
	    !(lock.state = memory_keep(sizeof *lock.state)) ||
	    !(lock.definition =
		      definition_put(DEFINE_LOCK, &definition, sizeof definition, NULL, 0)))
		return NULL;
	last_id++;

	const struct lock *entry = store(lock_table, entry_count, lock);
	return entry || !grow() ? entry : store(lock_table, entry_count, lock);
}

const struct lock *lock_define(const void *address)
{
	if (__atomic_load_n(&full, __ATOMIC_RELAXED) || process_locked())
		return NULL;

	place_t place = definition_place(address);

	process_lock();
	const struct lock *lock = lock_find(address);
	if (!lock && !full && !(lock = add(address, place)))
		__atomic_store_n(&full, true, __ATOMIC_RELAXED);
	process_unlock();
	return lock;
}
