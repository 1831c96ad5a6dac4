/* Source lines from DWARF. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>

/* The address ranges of the compilation units. clang writes no .debug_aranges, so libdw's own
 * look-up would miss its code. */
GArray *lines_index(Dwarf *dwarf);

/* The source file, for the caller to free, and `*line`; or NULL. */
char *lines_find(const GArray *index, uint64_t address, bool outside_system_headers,
		 uint32_t *line);
