/* One open ELF file, with its separate debug file if it has one. Nothing else opens them. */
#pragma once

#include "shim/format.h"

#include <glib.h>
#include <libelf.h>

struct elf_file;

struct elf_symbol {
	uint64_t start, size;
	const char *name; /* Valid while the file is open. */
	bool function;
	bool is_indirect; /* It returns the function that is to stand for its name. */
	bool is_imported; /* It is the stub that gives another object's function an address. */
	int preference;   /* Among aliases. */
};

/* Call it before any thread is started: libdw would ask the network for every missing debug file.
 */
void elf_files_stay_offline(void);

/* Returns NULL and sets `*trouble` if it cannot be read or, unless `identity` is NULL, is not the
 * file that was loaded. */
struct elf_file *elf_file_open(const char *path, const struct module_definition *identity,
			       const char **trouble);
void elf_file_close(struct elf_file *file);

/* The file itself, which is not for the caller to end; or NULL. */
Elf *elf_file_image(const struct elf_file *file);

/* struct elf_symbol, by start and without aliases. */
const GArray *elf_file_symbols(struct elf_file *file);

/* Those of the functions that the file defines, with their aliases, for the caller to unref. */
GArray *elf_file_functions(struct elf_file *file);

/* The starts of all functions that have unwind tables, be they without a symbol: rising uint64_t.
 */
const GArray *elf_file_starts(struct elf_file *file);

/* The last of those that is not beyond `address`, or 0. */
uint64_t elf_file_start_before(struct elf_file *file, uint64_t address);

/* Whether the unwind tables have a return address on top of the stack there. For x86-64. */
bool elf_file_is_called_at(struct elf_file *file, uint64_t address);

/* The symbol that covers `address`, or NULL. */
const struct elf_symbol *elf_file_symbol_at(struct elf_file *file, uint64_t address);

/* The source file, for the caller to free, and `*line`; or NULL. */
char *elf_file_line_at(struct elf_file *file, uint64_t address, uint32_t *line);

/* As lines_find_inlined(). */
GArray *elf_file_inlined_at(struct elf_file *file, uint64_t address);

bool elf_file_from_clang(const struct elf_file *file);
