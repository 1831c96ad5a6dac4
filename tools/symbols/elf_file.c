#include "tools/symbols/elf_file.h"

#include "tools/symbols/lines.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct elf_file {
	Dwfl *session;
	Dwfl_Module *module;
	GArray *symbols, *starts;
	struct lines *lines; /* Made at first need: debug sections may have to be inflated. */
	Dwarf_Addr dwarf_bias;
};

static const Dwfl_Callbacks callbacks = {
	.find_debuginfo = dwfl_standard_find_debuginfo,
	.section_address = dwfl_offline_section_address,
};

static bool is_loaded_file(Dwfl_Module *module, const struct stat *status,
			   const struct module_definition *identity)
{
	const unsigned char *id;
	GElf_Addr address;
	int size = dwfl_module_build_id(module, &id, &address);

	if (!identity->build_id_size)
		return (uint64_t)status->st_size == identity->file_size &&
		       status->st_mtim.tv_sec * UINT64_C(1000000000) + status->st_mtim.tv_nsec ==
			       identity->modified_ns;
	return size > 0 &&
	       MIN((size_t)size, sizeof identity->build_id) == identity->build_id_size &&
	       !memcmp(id, identity->build_id, identity->build_id_size);
}

static int compare_symbols(const void *left, const void *right)
{
	const struct elf_symbol *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return b->preference - a->preference ?: strcmp(a->name, b->name);
}

static GArray *read_symbols(Dwfl_Module *module)
{
	GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct elf_symbol));
	int count = dwfl_module_getsymtab(module);

	for (int i = 1; i < count; i++) {
		struct elf_symbol symbol;
		GElf_Sym entry;

		symbol.name =
			dwfl_module_getsym_info(module, i, &entry, &symbol.start, NULL, NULL, NULL);
		if (!symbol.name || !*symbol.name || !entry.st_value)
			continue;

		int type = GELF_ST_TYPE(entry.st_info);
		symbol.function = type == STT_FUNC || type == STT_GNU_IFUNC;
		symbol.is_indirect = type == STT_GNU_IFUNC;
		symbol.is_imported = entry.st_shndx == SHN_UNDEF;
		symbol.size = MAX(entry.st_size, 1);
		symbol.preference = 8 * (entry.st_size > 0) +
				    4 * (GELF_ST_BIND(entry.st_info) != STB_LOCAL) -
				    (int)MIN(strspn(symbol.name, "_"), 3);
		if (symbol.function || type == STT_OBJECT)
			g_array_append_val(symbols, symbol);
	}
	g_array_sort(symbols, compare_symbols);
	return symbols;
}

static GArray *drop_aliases(GArray *symbols)
{
	struct elf_symbol *all = (struct elf_symbol *)symbols->data;
	guint kept = 0;

	for (guint i = 0; i < symbols->len; i++)
		if (!kept || all[i].start != all[kept - 1].start)
			all[kept++] = all[i];
	return g_array_set_size(symbols, kept);
}

void elf_files_stay_offline(void)
{
	g_unsetenv("DEBUGINFOD_URLS");
}

struct elf_file *elf_file_open(const char *path, const struct module_definition *identity,
			       const char **trouble)
{
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode)) {
		*trouble = "no longer exists";
		return NULL;
	}

	struct elf_file *file = g_new0(struct elf_file, 1);
	file->session = dwfl_begin(&callbacks);
	file->module = dwfl_report_elf(file->session, path, path, -1, 0, true);
	dwfl_report_end(file->session, NULL, NULL);
	if (!file->module || (identity && !is_loaded_file(file->module, &status, identity))) {
		*trouble = file->module ? "has changed since it was traced" : "cannot be read";
		elf_file_close(file);
		return NULL;
	}
	return file;
}

void elf_file_close(struct elf_file *file)
{
	g_clear_pointer(&file->symbols, g_array_unref);
	g_clear_pointer(&file->starts, g_array_unref);
	g_clear_pointer(&file->lines, lines_free);
	dwfl_end(file->session);
	g_free(file);
}

Elf *elf_file_image(const struct elf_file *file)
{
	Dwarf_Addr bias;

	return dwfl_module_getelf(file->module, &bias);
}

const GArray *elf_file_symbols(struct elf_file *file)
{
	if (!file->symbols)
		file->symbols = drop_aliases(read_symbols(file->module));
	return file->symbols;
}

GArray *elf_file_functions(struct elf_file *file)
{
	GArray *symbols = read_symbols(file->module);
	struct elf_symbol *all = (struct elf_symbol *)symbols->data;
	guint kept = 0;

	for (guint i = 0; i < symbols->len; i++)
		if (all[i].function && !all[i].is_imported)
			all[kept++] = all[i];
	return g_array_set_size(symbols, kept);
}

/* The section .eh_frame_hdr: its encodings, two words, and then a pair for each function. */
static void read_starts(GArray *starts, Elf *elf, const GElf_Phdr *index)
{
	const int32_t usual_encodings = 0x3b031b01;
	const Elf_Data *data =
		elf_getdata_rawchunk(elf, (int64_t)index->p_offset, index->p_filesz, ELF_T_SWORD);
	const int32_t *words = data ? data->d_buf : NULL;
	size_t count = data ? data->d_size / sizeof *words : 0;

	for (size_t at = 3;
	     at < count && words[0] == usual_encodings && (at - 3) / 2 < (uint32_t)words[2];
	     at += 2) {
		uint64_t start = index->p_vaddr + (uint64_t)(int64_t)words[at];

		g_array_append_val(starts, start);
	}
}

const GArray *elf_file_starts(struct elf_file *file)
{
	Elf *elf = elf_file_image(file);
	GElf_Phdr segment;

	if (file->starts)
		return file->starts;
	file->starts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_GNU_EH_FRAME)
			read_starts(file->starts, elf, &segment);
	return file->starts;
}

uint64_t elf_file_start_before(struct elf_file *file, uint64_t address)
{
	const GArray *starts = elf_file_starts(file);
	guint after = 0;

	for (guint high = starts->len; after < high;) {
		guint middle = (after + high) / 2;

		if (g_array_index(starts, uint64_t, middle) <= address)
			after = middle + 1;
		else
			high = middle;
	}
	return after ? g_array_index(starts, uint64_t, after - 1) : 0;
}

bool elf_file_is_called_at(struct elf_file *file, uint64_t address)
{
	enum {
		STACK_POINTER = 7,
		RETURN_ADDRESS = 16
	};
	Dwarf_Addr bias;
	Dwarf_CFI *tables = dwfl_module_eh_cfi(file->module, &bias);
	g_autofree Dwarf_Frame *frame = NULL;
	Dwarf_Op room[3], *base, *saved;
	size_t base_count, saved_count;

	return tables && !dwarf_cfi_addrframe(tables, address - bias, &frame) &&
	       !dwarf_frame_cfa(frame, &base, &base_count) && base_count == 1 &&
	       base->atom == DW_OP_bregx && base->number == STACK_POINTER && base->number2 == 8 &&
	       !dwarf_frame_register(frame, RETURN_ADDRESS, room, &saved, &saved_count) &&
	       saved_count;
}

const struct elf_symbol *elf_file_symbol_at(struct elf_file *file, uint64_t address)
{
	const struct elf_symbol *all = (const struct elf_symbol *)elf_file_symbols(file)->data;
	guint after = 0;

	for (guint high = file->symbols->len; after < high;) {
		guint middle = (after + high) / 2;

		if (all[middle].start <= address)
			after = middle + 1;
		else
			high = middle;
	}
	return after && address - all[after - 1].start < all[after - 1].size ? &all[after - 1]
									     : NULL;
}

static struct lines *lines_of(struct elf_file *file)
{
	if (!file->lines)
		file->lines = lines_new(dwfl_module_getdwarf(file->module, &file->dwarf_bias));
	return file->lines;
}

char *elf_file_line_at(struct elf_file *file, uint64_t address, uint32_t *line)
{
	const struct lines *lines = lines_of(file);

	return lines_find(lines, address - file->dwarf_bias, line);
}

GArray *elf_file_inlined_at(struct elf_file *file, uint64_t address)
{
	struct lines *lines = lines_of(file);

	return lines_find_inlined(lines, address - file->dwarf_bias);
}

bool elf_file_from_clang(const struct elf_file *file)
{
	Elf *elf = elf_file_image(file);
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header) ||
		    g_strcmp0(elf_strptr(elf, names, header.sh_name), ".comment") != 0)
			continue;

		const Elf_Data *data = elf_getdata(section, NULL);
		return data && data->d_buf && memmem(data->d_buf, data->d_size, "clang", 5);
	}
	return false;
}
