/* Source lines and inlined functions, from DWARF. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>

struct lines;

/* `dwarf` may be NULL. */
struct lines *lines_new(Dwarf *dwarf);
void lines_free(struct lines *lines);

/* The source file, for the caller to free, and `*line`; or NULL. */
char *lines_find(const struct lines *lines, uint64_t address, uint32_t *line);

struct inlined_call {
	const char *name, *linker_name; /* Either may be NULL. Valid while the file is open. */
	char *file, *call_file;         /* Where the function is, and the call; or NULL. */
	uint32_t line, call_line;
};

/* The struct inlined_call that `address` lies in, the outermost first. The caller unrefs it. */
GArray *lines_find_inlined(struct lines *lines, uint64_t address);
