#include "shim/real.h"

#include "shim/dynamic.h"
#include "shim/objects.h"

#include <sys/auxv.h>

static struct real_slot *filled_slots;
unsigned real_unloads;

static void *find_in(const struct link_map *map, const char *name, const char *version)
{
	struct dynamic_tables tables = dynamic_tables_of(map);
	const ElfW(Sym) *symbol = dynamic_definition(&tables, name, version);

	if (!symbol)
		return NULL;

	void *address = (void *)(map->l_addr + symbol->st_value);
	if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
		return ((void *(*)(unsigned long))address)(getauxval(AT_HWCAP));
	return address;
}

void *real_find_in(const struct link_map *map, const char *name)
{
	return find_in(map, name, NULL);
}

static void *find_after(const void *dynamic, const char *name, const char *version)
{
	const struct link_map *map = _r_debug.r_map;
	void *address = NULL;

	while (map && map->l_ld != dynamic)
		map = map->l_next;
	while (!address && map && (map = map->l_next))
		address = find_in(map, name, version);
	return address;
}

void *real_find_after(const void *dynamic, const char *name)
{
	return find_after(dynamic, name, NULL);
}

void *real_find(const char *name)
{
	return real_find_after(_DYNAMIC, name);
}

void *real_resolve(struct real_slot *slot)
{
	void *address = find_after(_DYNAMIC, slot->name, slot->version);

	if (address && !__atomic_exchange_n(&slot->listed, 1, __ATOMIC_RELAXED)) {
		slot->next = __atomic_load_n(&filled_slots, __ATOMIC_RELAXED);
		while (!__atomic_compare_exchange_n(&filled_slots, &slot->next, slot, true,
						    __ATOMIC_RELEASE, __ATOMIC_RELAXED))
			continue;
	}
	__atomic_store_n(&slot->address, address, __ATOMIC_RELAXED);
	return address;
}

void real_forget_unloaded(void)
{
	struct real_slot *slot = __atomic_load_n(&filled_slots, __ATOMIC_ACQUIRE);

	__atomic_add_fetch(&real_unloads, 1, __ATOMIC_RELAXED);
	for (; slot; slot = slot->next) {
		void *address = __atomic_load_n(&slot->address, __ATOMIC_RELAXED);

		if (address && !object_exists_at(address))
			__atomic_store_n(&slot->address, NULL, __ATOMIC_RELAXED);
	}
}
