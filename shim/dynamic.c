#include "shim/dynamic.h"

#include "shim/text.h"

enum {
	VERSION_HIDDEN = 0x8000, /* Not the default version. */
	VERSION_NUMBER = 0x7fff,
};

struct dynamic_tables dynamic_tables_of(const struct link_map *map)
{
	struct dynamic_tables tables = { .map = map };
	size_t relative_count = 0;

	for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
		/* The loader relocates most of these, unless the section is read-only. */
		uintptr_t value = entry->d_un.d_ptr;
		const void *address =
			(const void *)(value < map->l_addr ? value + map->l_addr : value);

		switch (entry->d_tag) {
		case DT_SYMTAB:
			tables.symbols = address;
			break;
		case DT_STRTAB:
			tables.names = address;
			break;
		case DT_VERSYM:
			tables.versions = address;
			break;
		case DT_VERDEF:
			tables.defined_versions = address;
			break;
		case DT_VERNEED:
			tables.needed_versions = address;
			break;
		case DT_GNU_HASH:
			tables.gnu_hash = address;
			break;
		case DT_HASH:
			tables.classic_hash = address;
			break;
		case DT_RELA:
			tables.eager = address;
			break;
		case DT_RELASZ:
			tables.eager_count = value / sizeof(ElfW(Rela));
			break;
		case DT_RELACOUNT:
			relative_count = value;
			break;
		case DT_JMPREL:
			tables.lazy = address;
			break;
		case DT_PLTRELSZ:
			tables.lazy_count = value / sizeof(ElfW(Rela));
			break;
		}
	}
	/* Relative relocations come first, are by far the most, and name no symbol. */
	if (relative_count && relative_count <= tables.eager_count) {
		tables.eager += relative_count;
		tables.eager_count -= relative_count;
	}
	return tables;
}

static const void *advance(const void *record, size_t bytes)
{
	return bytes ? (const char *)record + bytes : NULL;
}

static const char *defined_version(const struct dynamic_tables *tables, unsigned number)
{
	const ElfW(Verdef) *version = tables->defined_versions;

	while (version && version->vd_ndx != number)
		version = advance(version, version->vd_next);
	if (!version || (version->vd_flags & VER_FLG_BASE))
		return NULL;

	const ElfW(Verdaux) *first = advance(version, version->vd_aux);
	return first ? tables->names + first->vda_name : NULL;
}

const char *dynamic_wanted_version(const struct dynamic_tables *tables, uint32_t index)
{
	unsigned number = tables->versions ? tables->versions[index] & VERSION_NUMBER : 0;

	for (const ElfW(Verneed) *file = tables->needed_versions; file;
	     file = advance(file, file->vn_next))
		for (const ElfW(Vernaux) *version = advance(file, file->vn_aux); version;
		     version = advance(version, version->vna_next))
			if ((version->vna_other & VERSION_NUMBER) == number)
				return tables->names + version->vna_name;
	return defined_version(tables, number);
}

static bool defines(const struct dynamic_tables *tables, uint32_t index, const char *name,
		    const char *version)
{
	const ElfW(Sym) *symbol = &tables->symbols[index];

	if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
	    !text_equal(tables->names + symbol->st_name, name))
		return false;
	if (!tables->versions)
		return true;

	unsigned number = tables->versions[index];
	const char *own = version ? defined_version(tables, number & VERSION_NUMBER) : NULL;
	return own ? text_equal(own, version) : !(number & VERSION_HIDDEN);
}

static uint32_t search_gnu_hash(const struct dynamic_tables *tables, const char *name,
				const char *version)
{
	uint32_t bucket_count = tables->gnu_hash[0], first_hashed = tables->gnu_hash[1];
	const uint32_t *buckets =
		tables->gnu_hash + 4 + tables->gnu_hash[2] * (sizeof(ElfW(Addr)) / 4);
	const uint32_t *chain = buckets + bucket_count;
	uint32_t hash = 5381;

	for (const char *at = name; *at; at++)
		hash = hash * 33 + (unsigned char)*at;
	for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
		uint32_t stored = chain[index - first_hashed];

		if ((stored | 1) == (hash | 1) && defines(tables, index, name, version))
			return index;
		if (stored & 1)
			break;
	}
	return STN_UNDEF;
}

static uint32_t search_in_turn(const struct dynamic_tables *tables, const char *name,
			       const char *version)
{
	for (uint32_t index = 1; tables->classic_hash && index < tables->classic_hash[1]; index++)
		if (defines(tables, index, name, version))
			return index;
	return STN_UNDEF;
}

const ElfW(Sym) * dynamic_definition(const struct dynamic_tables *tables, const char *name,
				     const char *version)
{
	if (!tables->symbols || !tables->names)
		return NULL;

	uint32_t index = tables->gnu_hash ? search_gnu_hash(tables, name, version)
					  : search_in_turn(tables, name, version);
	return index == STN_UNDEF ? NULL : &tables->symbols[index];
}

/* The loader finds a dependency as a file of that name. */
bool dynamic_needs(const struct link_map *user, const struct link_map *library)
{
	const char *names = dynamic_tables_of(user).names,
		   *wanted = text_base_name(library->l_name);

	for (const ElfW(Dyn) *entry = user->l_ld; names && entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == DT_NEEDED &&
		    text_equal(text_base_name(names + entry->d_un.d_val), wanted))
			return true;
	return false;
}
