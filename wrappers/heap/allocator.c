#include "wrappers/heap/allocator.h"

#include "shim/shim.h"

#define OPERATOR_NEW "_Znwm"

static const struct link_map *first_to_define(const char *name)
{
	const struct link_map *map = _r_debug.r_map;

	while (map && !real_find_in(map, name))
		map = map->l_next;
	return map;
}

static bool any_names_new(const struct dynamic_tables *tables, const ElfW(Rela) * relocations,
			  size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const ElfW(Sym) *symbol = &tables->symbols[ELF64_R_SYM(relocations[i].r_info)];
		const char *name = tables->names + symbol->st_name;

		if (symbol->st_shndx == SHN_UNDEF && (!strncmp(name, "_Znw", strlen("_Znw")) ||
						      !strncmp(name, "_Zna", strlen("_Zna"))))
			return true;
	}
	return false;
}

static bool anyone_imports_new(void)
{
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		struct dynamic_tables tables = dynamic_tables_of(map);

		if (any_names_new(&tables, tables.eager, tables.eager_count) ||
		    any_names_new(&tables, tables.lazy, tables.lazy_count))
			return true;
	}
	return false;
}

const char *allocator_obstacle(void)
{
	if (first_to_define(SANITIZER_ALLOCATOR_SYMBOL))
		return "its heap is unknown, since a sanitizer allocates for it; build it without "
		       "one to use --heap";

	const struct link_map *of_malloc = first_to_define("malloc");
	if (of_malloc && !strstr(of_malloc->l_name, HEAP_MODULE))
		return "its heap is unknown, since its malloc() comes before that of --heap; link "
		       "the "
		       "allocator as a shared library, and preload it after tracerun's";

	/* An allocator's own new has no reason to go through malloc(). */
	const struct link_map *of_new = first_to_define(OPERATOR_NEW);
	if (of_new && real_find_in(of_new, "malloc") && anyone_imports_new())
		return "its heap is unknown, since its allocator's operator new bypasses malloc(); "
		       "run it with libc's allocator to use --heap";
	return NULL;
}
