#include "tools/symbols/lines.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

struct unit_range {
	Dwarf_Addr start, end;
	Dwarf_Die unit;
};

static int compare_ranges(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

GArray *lines_index(Dwarf *dwarf)
{
	GArray *index = g_array_new(FALSE, FALSE, sizeof(struct unit_range));
	struct unit_range range;
	Dwarf_CU *unit = NULL;
	Dwarf_Addr base;

	while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &range.unit, NULL)) {
		ptrdiff_t next = 0;

		/* Code that the linker discarded is left at address 0. */
		while ((next = dwarf_ranges(&range.unit, next, &base, &range.start, &range.end)) >
		       0)
			if (range.start)
				g_array_append_val(index, range);
	}
	g_array_sort(index, compare_ranges);
	return index;
}

static int compare_address(const void *key, const void *element)
{
	const struct unit_range *range = element;
	uint64_t address = *(const uint64_t *)key;

	return (address >= range->end) - (address < range->start);
}

static char *absolute(Dwarf_Die *unit, const char *file)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

	if (g_path_is_absolute(file) || (folder && g_path_is_absolute(folder)))
		return g_canonicalize_filename(file, g_path_is_absolute(file) ? "/" : folder);
	return g_strdup(file);
}

static bool is_system_header(const char *path)
{
	return g_str_has_prefix(path, "/usr/include/") || g_str_has_prefix(path, "/usr/lib/") ||
	       strstr(path, "/include/c++/");
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
	return value;
}

/* Descends through the scopes that hold `address`. Each inlined call from a file that is no system
 * header replaces `*file` and `*line`, so the innermost such call wins. */
static void find_own_call(Dwarf_Die *unit, Dwarf_Die *scope, uint64_t address, char **file,
			  uint32_t *line)
{
	Dwarf_Files *files;
	Dwarf_Die child;

	if (dwarf_getsrcfiles(unit, &files, NULL))
		return;
	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_namespace) {
			find_own_call(unit, &child, address, file, line);
			continue;
		}
		if (dwarf_haspc(&child, address) <= 0)
			continue;

		const char *name =
			tag == DW_TAG_inlined_subroutine
				? dwarf_filesrc(files, number_of(&child, DW_AT_call_file), NULL,
						NULL)
				: NULL;
		g_autofree char *caller = name ? absolute(unit, name) : NULL;
		if (caller && !is_system_header(caller)) {
			g_free(*file);
			*file = g_steal_pointer(&caller);
			*line = (uint32_t)number_of(&child, DW_AT_call_line);
		}
		find_own_call(unit, &child, address, file, line);
		return;
	}
}

char *lines_find(const GArray *index, uint64_t address, bool outside_system_headers, uint32_t *line)
{
	struct unit_range *range = index->len ? bsearch(&address, index->data, index->len,
							sizeof *range, compare_address)
					      : NULL;
	Dwarf_Line *row = range ? dwarf_getsrc_die(&range->unit, address) : NULL;
	const char *name = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	int number = 0;

	if (!name || dwarf_lineno(row, &number) || number <= 0)
		return NULL;

	char *file = absolute(&range->unit, name);
	*line = (uint32_t)number;
	if (outside_system_headers && is_system_header(file))
		find_own_call(&range->unit, &range->unit, address, &file, line);
	return file;
}
