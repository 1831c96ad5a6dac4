#include "wrappers/gpu/names.h"

#include "shim/format/gpu.h"

static struct map names;
static uint32_t spool_number, last_id;

static void forget_gpu_name_ids(void)
{
	spool_number++;
	last_id = 0;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_gpu_name_ids);

static uintptr_t key_of(const char *text, size_t length, const struct gpu_name *domain)
{
	uint64_t hash = (uintptr_t)domain;

	for (size_t i = 0; i < length; i++)
		hash = (hash ^ (uint8_t)text[i]) * UINT64_C(0x100000001b3);
	return (hash >> 2) + 1;
}

/* Leaves `key` at the name, or at the next free one. */
static struct gpu_name *look_up(uintptr_t *key, const char *text, size_t length,
				const struct gpu_name *domain)
{
	struct gpu_name *name;

	while ((name = (struct gpu_name *)map_get(&names, *key)) &&
	       (name->domain != domain || strncmp(name->text, text, length) != 0 ||
		name->text[length]))
		++*key;
	return name;
}

struct gpu_name *gpu_name_find(const char *text, const struct gpu_name *domain)
{
	size_t length = strnlen(text, GPU_LONGEST_NAME);
	uintptr_t key = key_of(text, length, domain);
	struct gpu_name *name = look_up(&key, text, length, domain);

	if (likely(name))
		return name;
	process_lock();
	name = look_up(&key, text, length, domain);
	if (!name && (name = arena_take(sizeof *name + length + 1))) {
		name->domain = domain;
		memcpy(name->text, text, length);
		map_set(&names, key, (uintptr_t)name);
	}
	process_unlock();
	return name;
}

static uint32_t known_id(const struct gpu_name *name)
{
	uint64_t defined = __atomic_load_n(&name->defined, __ATOMIC_ACQUIRE);

	return defined >> 32 == spool_number ? (uint32_t)defined : 0;
}

/* Under the process's lock. */
static void define(struct gpu_name *name)
{
	static char texts[2 * (GPU_LONGEST_NAME + 1)];
	char *end = stpcpy(stpcpy(texts, name->text) + 1, name->domain ? name->domain->text : "");
	uint32_t id = last_id + 1;

	if (definition_put(DEFINE_GPU_NAME, &id, sizeof id, texts, (size_t)(end + 1 - texts)))
		__atomic_store_n(&name->defined, (uint64_t)spool_number << 32 | (last_id = id),
				 __ATOMIC_RELEASE);
}

uint32_t gpu_name_id(struct gpu_name *name)
{
	if (name && unlikely(!known_id(name))) {
		process_lock();
		if (!known_id(name))
			define(name);
		process_unlock();
	}
	return name ? known_id(name) : 0;
}
