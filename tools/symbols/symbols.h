/* Names and source lines for addresses in ELF files. Any thread may call in, and every text lives
 * as long as the struct symbols. */
#pragma once

#include "shim/format.h"

#include <glib.h>

struct symbols;
struct module;

struct source_place {
	const char *name; /* Demangled; "MODULE+0xADDRESS" if no symbol covers the address. */
	const char *linker_name; /* NULL if none does. */
	const void *symbol;      /* Tells that symbol from any other; NULL if none. */
	uint64_t offset;         /* Of the address within the symbol. */
	const char *file;        /* NULL if unknown. */
	uint32_t line;
};

enum source_detail {
	SOURCE_NAME,
	SOURCE_LINE,
	/* Slower: the innermost function and line that is in no system header, be it inlined. */
	SOURCE_OWN_LINE,
};

struct symbols *symbols_new(void);
void symbols_free(struct symbols *symbols);

/* The file at `path`, which is read at first need. Unless `identity` is NULL, it gives names only
 * if it is still the file that was loaded. */
struct module *symbols_module(struct symbols *symbols, const char *path,
			      const struct module_definition *identity);

/* `module` may be NULL. */
struct source_place symbols_describe(struct symbols *symbols, struct module *module,
				     uint64_t address, enum source_detail detail);

/* The functions that are inlined at `address`, but for those of system headers: struct
 * source_place, the outermost first, each with the line that declares it. */
const GArray *symbols_inlined(struct symbols *symbols, struct module *module, uint64_t address);

/* The name that is shown for a symbol of an ELF file, for the caller to free. */
char *symbols_demangle(const char *symbol);

/* The start addresses of the module's functions, as rising uint64_t. */
GArray *symbols_functions(struct symbols *symbols, struct module *module);

/* These two know only of a module that has been asked for a name. */

/* Why the module gives no names, such as "has changed since it was traced"; or NULL. */
const char *symbols_trouble(struct symbols *symbols, struct module *module);

/* Whether clang compiled any of the module. */
bool symbols_from_clang(struct symbols *symbols, struct module *module);
