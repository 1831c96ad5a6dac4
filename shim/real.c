#include "shim/real.h"

#include "shim/objects.h"

#include <sys/auxv.h>

/* Nothing here may call the string functions: a sanitizer's versions call back into our wrappers.
 */

enum {
	VERSION_HIDDEN = 0x8000
};

struct symbol_table {
	const ElfW(Sym) * symbols;
	const char *names;
	const ElfW(Versym) * versions;
	const uint32_t *gnu_hash, *classic_hash;
};

static struct real_slot *filled_slots;
unsigned real_unloads;

static struct symbol_table table_of(const struct link_map *map)
{
	struct symbol_table table = { 0 };

	for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
		/* The loader relocates these unless the section is read-only. */
		uintptr_t value = entry->d_un.d_ptr;
		const void *address =
			(const void *)(value < map->l_addr ? value + map->l_addr : value);

		if (entry->d_tag == DT_SYMTAB)
			table.symbols = address;
		else if (entry->d_tag == DT_STRTAB)
			table.names = address;
		else if (entry->d_tag == DT_VERSYM)
			table.versions = address;
		else if (entry->d_tag == DT_GNU_HASH)
			table.gnu_hash = address;
		else if (entry->d_tag == DT_HASH)
			table.classic_hash = address;
	}
	return table;
}

/* Whether that symbol is the default version of `name`. */
static bool defines(const struct symbol_table *table, uint32_t index, const char *name)
{
	const ElfW(Sym) *symbol = &table->symbols[index];
	const char *own = table->names + symbol->st_name;

	if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
	    (table->versions && (table->versions[index] & VERSION_HIDDEN)))
		return false;
	for (; *name && *name == *own; name++)
		own++;
	return *name == *own;
}

static const ElfW(Sym) * search_gnu_hash(const struct symbol_table *table, const char *name)
{
	uint32_t bucket_count = table->gnu_hash[0], first_hashed = table->gnu_hash[1];
	const uint32_t *buckets =
		table->gnu_hash + 4 + table->gnu_hash[2] * (sizeof(ElfW(Addr)) / 4);
	const uint32_t *chain = buckets + bucket_count;
	uint32_t hash = 5381;

	for (const char *at = name; *at; at++)
		hash = hash * 33 + (unsigned char)*at;

	uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
	if (!index)
		return NULL;
	for (;; index++) {
		uint32_t stored = chain[index - first_hashed];

		if ((stored | 1) == (hash | 1) && defines(table, index, name))
			return &table->symbols[index];
		if (stored & 1)
			return NULL;
	}
}

static const ElfW(Sym) * search(const struct symbol_table *table, const char *name)
{
	if (!table->symbols || !table->names)
		return NULL;
	if (table->gnu_hash)
		return search_gnu_hash(table, name);
	for (uint32_t index = 1; table->classic_hash && index < table->classic_hash[1]; index++)
		if (defines(table, index, name))
			return &table->symbols[index];
	return NULL;
}

void *real_find_in(const struct link_map *map, const char *name)
{
	struct symbol_table table = table_of(map);
	const ElfW(Sym) *symbol = search(&table, name);

	if (!symbol)
		return NULL;

	void *address = (void *)(map->l_addr + symbol->st_value);
	if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
		return ((void *(*)(unsigned long))address)(getauxval(AT_HWCAP));
	return address;
}

void *real_find_after(const void *dynamic, const char *name)
{
	const struct link_map *map = _r_debug.r_map;
	void *address = NULL;

	while (map && map->l_ld != dynamic)
		map = map->l_next;
	while (!address && map && (map = map->l_next))
		address = real_find_in(map, name);
	return address;
}

void *real_find(const char *name)
{
	return real_find_after(_DYNAMIC, name);
}

void *real_resolve(struct real_slot *slot)
{
	void *address = real_find(slot->name);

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
