#include "wrappers/io/intern.h"

#include "shim/shim.h"

/* A definition's payload is its id and then its key. The table points into the spool. */
struct entry {
	const uint32_t *payload;
	uint32_t hash;
	uint16_t kind, key_size;
};

static struct entry *entries;
static uint32_t capacity, count;

static uint32_t hash_of(const unsigned char *key, size_t size)
{
	uint32_t hash = 2166136261;

	for (size_t i = 0; i < size; i++)
		hash = (hash ^ key[i]) * 16777619;
	return hash ^ hash >> 15;
}

/* The entry that equals `wanted` and `key`, or the free one where it belongs. */
static struct entry *search(struct entry wanted, const void *key)
{
	for (uint32_t at = wanted.hash;; at++) {
		struct entry *entry = &entries[at & (capacity - 1)];

		if (!entry->payload)
			return entry;
		if (entry->hash == wanted.hash && entry->kind == wanted.kind &&
		    entry->key_size == wanted.key_size &&
		    !memcmp(entry->payload + 1, key, wanted.key_size))
			return entry;
	}
}

static bool grow(void)
{
	struct entry *old = entries;
	uint32_t old_capacity = capacity, new_capacity = capacity ? 2 * capacity : 256;
	struct entry *larger = memory_map(new_capacity * sizeof(*larger));

	if (!larger)
		return false;
	entries = larger;
	capacity = new_capacity;
	for (uint32_t i = 0; i < old_capacity; i++)
		if (old[i].payload)
			*search(old[i], old[i].payload + 1) = old[i];
	if (old)
		memory_unmap(old, old_capacity * sizeof(*old));
	return true;
}

static uint32_t intern_locked(struct entry wanted, const void *key)
{
	if (count >= capacity / 4 * 3 && !grow())
		return 0;

	struct entry *entry = search(wanted, key);
	if (entry->payload)
		return *entry->payload;
	if (count == RECORD_MAX_ARGUMENT)
		return 0;

	uint32_t id = count + 1;
	wanted.payload = definition_put(wanted.kind, &id, sizeof id, key, wanted.key_size);
	if (!wanted.payload)
		return 0;
	*entry = wanted;
	return ++count;
}

static uint32_t intern(unsigned kind, const void *key, size_t size)
{
	struct entry wanted = { .hash = hash_of(key, size), .kind = kind, .key_size = size };

	process_lock();
	uint32_t id = intern_locked(wanted, key);
	process_unlock();
	return id;
}

uint32_t intern_file(const char *name)
{
	return intern(DEFINE_IO_FILE, name, strlen(name) + 1);
}

uint32_t intern_handle(struct io_handle_definition handle)
{
	return intern(DEFINE_IO_HANDLE, (char *)&handle + sizeof handle.id,
		      sizeof handle - sizeof handle.id);
}

/* The parent's table is left mapped: another of its threads may have been replacing it. */
static void forget_parents_definitions(void)
{
	entries = NULL;
	capacity = count = 0;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_parents_definitions);
