#include "tools/symbols/elf_traits.h"

#include "tools/symbols/elf_file.h"

#include <gelf.h>
#include <string.h>

#ifdef __x86_64__
enum {
	OWN_MACHINE = EM_X86_64
};
#else
enum {
	OWN_MACHINE = EM_AARCH64
};
#endif

/* The loader's path; "" for a static program; NULL for a script, or a loader that is run itself. */
static const char *interpreter_of(Elf *elf)
{
	size_t count = 0, size = 0;
	const char *image = elf_rawfile(elf, &size);
	bool has_soname = false;

	if (!image || elf_kind(elf) != ELF_K_ELF || elf_getphdrnum(elf, &count))
		return NULL;
	for (GElf_Phdr segment; count-- && gelf_getphdr(elf, (int)count, &segment);) {
		if (segment.p_offset > size || segment.p_filesz > size - segment.p_offset)
			continue;
		if (segment.p_type == PT_INTERP &&
		    memchr(image + segment.p_offset, 0, segment.p_filesz))
			return image + segment.p_offset;

		Elf_Data *entries = segment.p_type != PT_DYNAMIC
					    ? NULL
					    : elf_getdata_rawchunk(elf, (int64_t)segment.p_offset,
								   segment.p_filesz, ELF_T_DYN);
		GElf_Dyn entry;
		for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++)
			has_soname |= entry.d_tag == DT_SONAME;
	}
	return has_soname ? NULL : "";
}

static bool imports_hooks(Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++)
		if (!g_strcmp0(elf_strptr(elf, header->sh_link, symbol.st_name),
			       "__cyg_profile_func_enter"))
			return symbol.st_shndx == SHN_UNDEF;
	return false;
}

static void read_sections(Elf *elf, struct elf_traits *traits)
{
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		const char *name = elf_strptr(elf, names, header.sh_name) ?: "";

		traits->has_hooks |=
			header.sh_type == SHT_DYNSYM && imports_hooks(elf, section, &header);
		traits->has_names |= header.sh_type == SHT_SYMTAB;
		traits->has_lines |= g_str_equal(name, ".debug_line");
		traits->is_go |= g_str_equal(name, ".go.buildinfo");
	}
}

struct elf_traits elf_traits_of(const char *path)
{
	const char *trouble;
	struct elf_file *file = elf_file_open(path, NULL, &trouble);
	Elf *elf = file ? elf_file_image(file) : NULL;
	struct elf_traits traits = { 0 };
	GElf_Ehdr header;

	if (elf && gelf_getehdr(elf, &header)) {
		const char *interpreter = interpreter_of(elf);

		traits = (struct elf_traits){
			.is_elf = true,
			.is_static = interpreter && !*interpreter,
			.is_foreign = interpreter && header.e_machine != OWN_MACHINE,
			.uses_musl = interpreter && strstr(interpreter, "musl"),
		};
		read_sections(elf, &traits);
	}
	g_clear_pointer(&file, elf_file_close);
	return traits;
}
