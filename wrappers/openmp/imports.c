#include "wrappers/openmp/imports.h"

#include "shim/real.h"

#include <string.h>

/* 0 if there is no such tag. */
static uintptr_t tag_value(const struct link_map *map, ElfW(Sxword) tag)
{
	const ElfW(Dyn) *entry = map->l_ld;

	while (entry->d_tag != DT_NULL && entry->d_tag != tag)
		entry++;
	return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static const void *tag_address(const struct link_map *map, ElfW(Sxword) tag)
{
	uintptr_t value = tag_value(map, tag);

	/* The loader relocates these unless the section is read-only. */
	return (const void *)(value < map->l_addr ? value + map->l_addr : value);
}

static bool any_bound_to(const struct link_map *caller, const struct link_map *runtime,
			 ElfW(Sxword) table_tag, ElfW(Sxword) size_tag)
{
	const ElfW(Rela) *relocations = tag_address(caller, table_tag);
	const ElfW(Sym) *symbols = tag_address(caller, DT_SYMTAB);
	const char *names = tag_address(caller, DT_STRTAB);

	for (size_t i = tag_value(caller, size_tag) / sizeof *relocations; i--;) {
		const char *name = names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
		void *const *slot = (void *const *)(caller->l_addr + relocations[i].r_offset);

		if ((!strncmp(name, "omp_", strlen("omp_")) ||
		     !strncmp(name, "GOMP_", strlen("GOMP_")) ||
		     !strncmp(name, "__kmpc_", strlen("__kmpc_"))) &&
		    *slot && *slot == real_find_in(runtime, name))
			return true;
	}
	return false;
}

bool imports_bound_to(const struct link_map *caller, const struct link_map *runtime)
{
	return any_bound_to(caller, runtime, DT_JMPREL, DT_PLTRELSZ) ||
	       any_bound_to(caller, runtime, DT_RELA, DT_RELASZ);
}

bool imports_need(const struct link_map *caller, const struct link_map *runtime)
{
	const char *names = tag_address(caller, DT_STRTAB);
	const char *wanted =
		(const char *)tag_address(runtime, DT_STRTAB) + tag_value(runtime, DT_SONAME);

	for (const ElfW(Dyn) *entry = caller->l_ld; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == DT_NEEDED && !strcmp(names + entry->d_un.d_val, wanted))
			return true;
	return false;
}
