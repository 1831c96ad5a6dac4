/* Reads a loaded object's dynamic section: the names that it defines, and those that it imports.
 * Nothing here calls libc's string functions, since a sanitizer's versions of those call back into
 * our wrappers. All of it is safe in a signal handler. */
#pragma once

#include <link.h>
#include <stdbool.h>

struct dynamic_tables {
	const struct link_map *map;
	const ElfW(Sym) * symbols;
	const char *names;
	const ElfW(Versym) * versions;
	const uint32_t *gnu_hash, *classic_hash;
	const ElfW(Verdef) * defined_versions;
	const ElfW(Verneed) * needed_versions;
	/* Relocations that the loader applies at once, and those of the procedure linkage table. */
	const ElfW(Rela) * eager, *lazy;
	size_t eager_count, lazy_count;
};

struct dynamic_tables dynamic_tables_of(const struct link_map *map);

/* The symbol that a reference to `name` would bind to in that object, or NULL. `version` is the one
 * that the reference asks for, or NULL for the default. */
const ElfW(Sym) * dynamic_definition(const struct dynamic_tables *tables, const char *name,
				     const char *version);

/* The version that the object asks for with its symbol number `index`, or NULL for any. */
const char *dynamic_wanted_version(const struct dynamic_tables *tables, uint32_t index);

/* Whether `user` was linked against `library`. */
bool dynamic_needs(const struct link_map *user, const struct link_map *library);
