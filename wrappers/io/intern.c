#include "wrappers/io/intern.h"

#include "shim/shim.h"

/* The definitions' payloads in the spool, by the hash of what follows their id. */
static struct map definitions;
/* Apart, so that handles keep the small ids that fit a transfer of one word. */
static uint32_t file_count, handle_count;

static bool holds(const uint32_t *payload, unsigned kind, const void *key, size_t size)
{
	uint64_t word = ((const uint64_t *)payload)[-1];

	return word_kind(word) == kind &&
	       word_argument(word) == words_for(sizeof *payload + size) &&
	       !memcmp(payload + 1, key, size);
}

static uint32_t intern_locked(unsigned kind, uintptr_t hash, const void *key, size_t size)
{
	const uint32_t *payload;
	uint32_t *count = kind == DEFINE_IO_FILE ? &file_count : &handle_count, id = *count + 1;

	/* Of two with one hash, the later takes the next number. */
	for (; (payload = (const uint32_t *)map_get(&definitions, hash)); hash++)
		if (holds(payload, kind, key, size))
			return *payload;
	if (id > RECORD_MAX_ARGUMENT ||
	    !(payload = definition_put(kind, &id, sizeof id, key, size)))
		return 0;
	map_set(&definitions, hash, (uintptr_t)payload);
	return ++*count;
}

static uint32_t intern(unsigned kind, const void *key, size_t size)
{
	uintptr_t hash = table_hash_bytes(key, size) >> 1 | 1;

	process_lock();
	uint32_t id = intern_locked(kind, hash, key, size);
	process_unlock();
	return id;
}

uint32_t intern_file(const char *name)
{
	return intern(DEFINE_IO_FILE, name, strlen(name) + 1);
}

uint32_t intern_file_count(void)
{
	return file_count;
}

uint32_t intern_handle(struct io_handle_definition handle)
{
	return intern(DEFINE_IO_HANDLE, (char *)&handle + sizeof handle.id,
		      sizeof handle - sizeof handle.id);
}

/* The parent's table is left mapped: another of its threads may have been replacing it. */
static void forget_parents_definitions(void)
{
	definitions = (struct map){ 0 };
	file_count = handle_count = 0;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_parents_definitions);
