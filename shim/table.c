#include "shim/table.h"

#include "shim/memory.h"

enum {
	FIRST_BITS = 7,
	TAIL = 64, /* Entries past the last home. The last of them stays free. */
};

typedef uintptr_t __attribute__((may_alias)) word;

uint64_t table_hash_key(const void *entry)
{
	return table_hash(*(const word *)entry);
}

uint64_t table_hash_bytes(const void *bytes, size_t size)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < size; i++)
		hash = table_mix(hash + ((const unsigned char *)bytes)[i] + 1);
	return hash;
}

static size_t homes(uintptr_t slots)
{
	return slots ? (size_t)1 << (64 - (slots & 63)) : 0;
}

static char *first_entry(uintptr_t slots)
{
	return (char *)(slots & ~(uintptr_t)63);
}

static size_t size_of(uintptr_t slots, size_t entry_size)
{
	return slots ? (homes(slots) + TAIL) * entry_size : 0;
}

static bool is_in_use(const char *entry)
{
	return *(const word *)entry && *(const word *)entry != TABLE_DROPPED;
}

void *table_next(const struct table *table, size_t entry_size, const void *previous)
{
	char *first = first_entry(table->slots);

	for (size_t at = previous ? (size_t)((const char *)previous - first) + entry_size : 0;
	     at < size_of(table->slots, entry_size); at += entry_size)
		if (is_in_use(first + at))
			return first + at;
	return NULL;
}

/* The key goes last, so that a reader finds the entry whole. */
static void copy_entry(void *to, const void *from, size_t entry_size)
{
	for (size_t i = entry_size / sizeof(word); i--;)
		__atomic_store_n((word *)to + i, ((const word *)from)[i], __ATOMIC_RELEASE);
}

/* Returns NULL if the probe reaches the end. */
static void *store(struct table *table, const struct table_shape *shape, const void *entry)
{
	size_t size = shape->entry_size;
	char *place = table_home(table->slots, shape->hash(entry), size);

	while (is_in_use(place))
		place += size;
	if (place + size >= first_entry(table->slots) + size_of(table->slots, size))
		return NULL;
	table->taken += !*(word *)place;
	copy_entry(place, entry, size);
	return place;
}

static bool store_all(struct table *to, const struct table *from, const struct table_shape *shape)
{
	for (const void *entry = NULL; (entry = table_next(from, shape->entry_size, entry));)
		if (!store(to, shape, entry))
			return false;
	return true;
}

static bool grow(struct table *table, const struct table_shape *shape)
{
	struct table larger;

	for (unsigned bits = table->slots ? 65 - (table->slots & 63) : FIRST_BITS;; bits++) {
		size_t size = (((size_t)1 << bits) + TAIL) * shape->entry_size;
		void *memory = memory_map(size);

		if (!memory)
			return false;
		larger = (struct table){ (uintptr_t)memory + 64 - bits };
		if (store_all(&larger, table, shape))
			break;
		memory_unmap(memory, size);
	}
	if (shape->is_private)
		memory_unmap(first_entry(table->slots), size_of(table->slots, shape->entry_size));
	table->taken = larger.taken;
	__atomic_store_n(&table->slots, larger.slots, __ATOMIC_RELEASE);
	return true;
}

void *table_add(struct table *table, const struct table_shape *shape, const void *entry)
{
	void *added = 100 * table->taken < shape->most_percent * homes(table->slots)
			      ? store(table, shape, entry)
			      : NULL;

	while (!added && grow(table, shape))
		added = store(table, shape, entry);
	return added;
}

/* Moves back the entries that had to pass over the hole. */
void table_remove(struct table *table, const struct table_shape *shape, void *entry)
{
	size_t size = shape->entry_size;
	char *hole = entry;

	for (char *next = hole + size; *(word *)next; next += size) {
		if ((char *)table_home(table->slots, shape->hash(next), size) <= hole) {
			copy_entry(hole, next, size);
			hole = next;
		}
	}
	*(word *)hole = 0;
	table->taken--;
}
