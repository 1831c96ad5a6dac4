#include "tools/symbols/lines.h"

#include "tools/base/files.h"

#include <dwarf.h>
#include <stdlib.h>

/* Addresses of a compilation unit or of a function. */
struct range {
	Dwarf_Addr start, end;
	Dwarf_Die die;
};

/* libdw's own look-ups would miss clang's code, which has no .debug_aranges, and would search a
 * whole unit for each address. */
struct lines {
	GArray *units;
	GHashTable *functions; /* A unit's ranges of functions, by the address of its entry. */
};

static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static int add_ranges(Dwarf_Die *die, void *ranges)
{
	struct range range = { .die = *die };
	Dwarf_Addr base;

	/* Code that the linker discarded is left at address 0. */
	for (ptrdiff_t next = 0;
	     (next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0;)
		if (range.start)
			g_array_append_val(ranges, range);
	return DWARF_CB_OK;
}

struct lines *lines_new(Dwarf *dwarf)
{
	struct lines *lines = g_new(struct lines, 1);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	lines->units = g_array_new(FALSE, FALSE, sizeof(struct range));
	lines->functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		add_ranges(&die, lines->units);
	g_array_sort(lines->units, compare_ranges);
	return lines;
}

void lines_free(struct lines *lines)
{
	g_array_unref(lines->units);
	g_hash_table_unref(lines->functions);
	g_free(lines);
}

static int compare_address(const void *key, const void *element)
{
	const struct range *range = element;
	uint64_t address = *(const uint64_t *)key;

	return (address >= range->end) - (address < range->start);
}

static Dwarf_Die *die_at(const GArray *ranges, uint64_t address)
{
	struct range *range = ranges->len ? bsearch(&address, ranges->data, ranges->len,
						    sizeof *range, compare_address)
					  : NULL;

	return range ? &range->die : NULL;
}

/* NULL if `file` is. */
static char *absolute(Dwarf_Die *unit, const char *file)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

	if (file && (g_path_is_absolute(file) || (folder && g_path_is_absolute(folder))))
		return path_canonical(file, g_path_is_absolute(file) ? "/" : folder);
	return g_strdup(file);
}

char *lines_find(const struct lines *lines, uint64_t address, uint32_t *line)
{
	Dwarf_Die *unit = die_at(lines->units, address);
	Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
	int number = 0;

	if (!row || dwarf_lineno(row, &number) || number <= 0)
		return NULL;
	*line = (uint32_t)number;
	return absolute(unit, dwarf_linesrc(row, NULL, NULL));
}

static const GArray *functions_of(struct lines *lines, Dwarf_Die *unit)
{
	GArray *functions = g_hash_table_lookup(lines->functions, unit->addr);

	if (!functions) {
		functions = g_array_new(FALSE, FALSE, sizeof(struct range));
		dwarf_getfuncs(unit, add_ranges, functions, 0);
		g_array_sort(functions, compare_ranges);
		g_hash_table_insert(lines->functions, unit->addr, functions);
	}
	return functions;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value);
	return value;
}

/* clang numbers a unit's own file 0, which dwarf_decl_file() takes for none. */
static char *file_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Die unit;

	if (!dwarf_attr_integrate(die, name, &attribute) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return absolute(&unit, dwarf_filesrc(files, number_of(die, name), NULL, NULL));
}

static struct inlined_call describe_call(Dwarf_Die *call)
{
	Dwarf_Attribute attribute;

	return (struct inlined_call){
		.name = dwarf_diename(call),
		.linker_name = dwarf_formstring(
			dwarf_attr_integrate(call, DW_AT_linkage_name, &attribute)),
		.file = file_of(call, DW_AT_decl_file),
		.call_file = file_of(call, DW_AT_call_file),
		.line = (uint32_t)number_of(call, DW_AT_decl_line),
		.call_line = (uint32_t)number_of(call, DW_AT_call_line),
	};
}

static void clear_call(void *data)
{
	struct inlined_call *call = data;

	g_free(call->file);
	g_free(call->call_file);
}

GArray *lines_find_inlined(struct lines *lines, uint64_t address)
{
	GArray *calls = g_array_new(FALSE, FALSE, sizeof(struct inlined_call));
	Dwarf_Die *unit = die_at(lines->units, address);
	Dwarf_Die *function = unit ? die_at(functions_of(lines, unit), address) : NULL;
	Dwarf_Die scope;

	g_array_set_clear_func(calls, clear_call);
	for (int end = function ? dwarf_child(function, &scope) : 1; !end;) {
		if (dwarf_haspc(&scope, address) <= 0) {
			end = dwarf_siblingof(&scope, &scope);
			continue;
		}
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine) {
			struct inlined_call call = describe_call(&scope);

			g_array_append_val(calls, call);
		}
		end = dwarf_child(&scope, &scope);
	}
	return calls;
}
