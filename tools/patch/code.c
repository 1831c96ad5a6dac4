/* To decode all of a large library would take seconds. A far jump is found by its bytes alone, at
 * the price of a false one now and then, so only what lies near a function is decoded. */
#include "tools/patch/code.h"

#include <gelf.h>
#include <string.h>

enum {
	SHORT_REACH = 160,
	LONGEST_PROLOGUE = 512, /* Before a call of the entry hook. */
};

struct code {
	const uint8_t *image;
	GArray *segments;    /* GElf_Phdr, those that are loaded. */
	uint64_t first, end; /* Of all that is executable. */
	uint8_t *targets;    /* A bit for each address in that. */
	GArray *starts;     /* Of functions, rising. Each begins a piece, which ends at the next. */
	bool *is_decoded;   /* By piece. */
	uint64_t hook_slot; /* Where the loader puts the address of the entry hook, or 0. */
	ZydisDecoder decoder;
};

/* NULL unless the file has `size` bytes there. `*left` is then all that it has. */
static const uint8_t *bytes_at(const struct code *code, uint64_t address, size_t size, size_t *left)
{
	for (guint i = 0; i < code->segments->len; i++) {
		const GElf_Phdr *segment = &g_array_index(code->segments, GElf_Phdr, i);
		uint64_t offset = address - segment->p_vaddr;

		if (offset < segment->p_filesz && (*left = segment->p_filesz - offset) >= size)
			return code->image + segment->p_offset + offset;
	}
	return NULL;
}

static bool read_at(const struct code *code, uint64_t address, void *value, size_t size)
{
	size_t left;
	const uint8_t *bytes = bytes_at(code, address, size, &left);

	return bytes && memcpy(value, bytes, size);
}

static void mark(struct code *code, uint64_t address)
{
	if (address >= code->first && address < code->end)
		code->targets[(address - code->first) / 8] |= 1 << (address - code->first) % 8;
}

bool code_is_target(const struct code *code, uint64_t address)
{
	return address < code->first || address >= code->end ||
	       code->targets[(address - code->first) / 8] >> (address - code->first) % 8 & 1;
}

static void mark_far_jumps(struct code *code, const GElf_Phdr *segment)
{
	const uint8_t *bytes = code->image + segment->p_offset;

	for (size_t at = 1; at + 5 <= segment->p_filesz; at++) {
		int32_t distance;

		if ((bytes[at] & 0xfe) != 0xe8 && !(bytes[at - 1] == 0x0f && bytes[at] >> 4 == 8))
			continue;
		memcpy(&distance, bytes + at + 1, sizeof distance);
		mark(code, segment->p_vaddr + at + 5 + (uint64_t)(int64_t)distance);
	}
}

static bool names_entry_hook(Elf *elf, const GElf_Shdr *relocations, const GElf_Rela *relocation)
{
	Elf_Scn *table = elf_getscn(elf, relocations->sh_link);
	GElf_Shdr header;
	GElf_Sym symbol;

	return gelf_getshdr(table, &header) &&
	       gelf_getsym(elf_getdata(table, NULL), GELF_R_SYM(relocation->r_info), &symbol) &&
	       !g_strcmp0(elf_strptr(elf, header.sh_link, symbol.st_name),
			  "__cyg_profile_func_enter");
}

/* What they point at may be the labels of a computed goto. */
static void read_relocations(struct code *code, Elf *elf)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == SHT_RELA
					 ? elf_getdata(section, NULL)
					 : NULL;
		GElf_Rela relocation;

		for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
			uint32_t type = GELF_R_TYPE(relocation.r_info);

			if (type == R_X86_64_RELATIVE)
				mark(code, (uint64_t)relocation.r_addend);
			else if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
				 names_entry_hook(elf, &header, &relocation))
				code->hook_slot = relocation.r_offset;
		}
	}
}

static void add_start(struct code *code, uint64_t address)
{
	g_array_append_val(code->starts, address);
	mark(code, address);
}

static void read_segments(struct code *code, Elf *elf, size_t file_size)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || segment.p_offset > file_size ||
		    segment.p_filesz > file_size - segment.p_offset)
			continue;
		g_array_append_val(code->segments, segment);
		if (segment.p_flags & PF_X) {
			code->first = code->end ? code->first : segment.p_vaddr;
			code->end = MAX(code->first, segment.p_vaddr + segment.p_filesz);
		}
	}
}

static int rising(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

struct code *code_new(struct elf_file *file, const GArray *functions)
{
	Elf *elf = elf_file_image(file);
	GElf_Ehdr header;
	size_t size;
	const char *image = elf ? elf_rawfile(elf, &size) : NULL;

	if (!image || !gelf_getehdr(elf, &header) || header.e_machine != EM_X86_64)
		return NULL;

	struct code *code = g_new0(struct code, 1);
	code->image = (const uint8_t *)image;
	code->segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
	code->starts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	ZydisDecoderInit(&code->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);

	read_segments(code, elf, size);
	code->targets = g_malloc0((code->end - code->first) / 8 + 1);
	for (guint i = 0; i < code->segments->len; i++)
		if (g_array_index(code->segments, GElf_Phdr, i).p_flags & PF_X)
			mark_far_jumps(code, &g_array_index(code->segments, GElf_Phdr, i));
	read_relocations(code, elf);
	for (guint i = 0; i < elf_file_starts(file)->len; i++)
		add_start(code, g_array_index(elf_file_starts(file), uint64_t, i));
	for (guint i = 0; i < functions->len; i++)
		add_start(code, g_array_index(functions, struct elf_symbol, i).start);
	add_start(code, code->first);
	add_start(code, code->end);
	g_array_sort(code->starts, rising);
	code->is_decoded = g_new0(bool, code->starts->len);
	return code;
}

void code_free(struct code *code)
{
	g_array_unref(code->segments);
	g_array_unref(code->starts);
	g_free(code->targets);
	g_free(code->is_decoded);
	g_free(code);
}

const uint8_t *code_decode(const struct code *code, uint64_t address,
			   ZydisDecodedInstruction *instruction)
{
	size_t left;
	const uint8_t *bytes = bytes_at(code, address, 1, &left);

	return bytes && ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&code->decoder, NULL, bytes,
								   left, instruction))
		       ? bytes
		       : NULL;
}

bool code_reads_nearby(const ZydisDecodedInstruction *instruction)
{
	return (instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM) &&
	       instruction->raw.modrm.mod == 0 && instruction->raw.modrm.rm == 5;
}

struct piece {
	uint64_t start, end;
};

static bool mark_if_in(struct code *code, struct piece piece, uint64_t address)
{
	bool is_in = address >= piece.start && address < piece.end;

	if (is_in)
		mark(code, address);
	return is_in;
}

/* What the code refers to may be a label, or the table of a switch: of addresses, or of distances
 * from the table. Its length is not known, and some entries lead to a cold part elsewhere. */
static void mark_table(struct code *code, struct piece piece, uint64_t table)
{
	uint64_t address;
	int32_t distance;

	if (mark_if_in(code, piece, table))
		return;
	for (uint64_t at = table; read_at(code, at, &address, sizeof address) &&
				  address >= code->first && address < code->end;
	     at += sizeof address)
		mark_if_in(code, piece, address);
	for (uint64_t at = table; read_at(code, at, &distance, sizeof distance);
	     at += sizeof distance) {
		address = table + (uint64_t)(int64_t)distance;
		if (address < code->first || address >= code->end ||
		    at - table > 4 * (piece.end - piece.start))
			break;
		mark_if_in(code, piece, address);
	}
}

/* Returns whether it jumps to `entry` or before. */
static bool decode_piece(struct code *code, struct piece piece, uint64_t entry)
{
	ZydisDecodedInstruction instruction;
	bool loops = false;

	for (uint64_t at = piece.start; at < piece.end;) {
		if (!code_decode(code, at, &instruction)) {
			at++;
			continue;
		}
		at += instruction.length;

		uint64_t target = at + (uint64_t)instruction.raw.imm[0].value.s;
		if (instruction.raw.imm[0].is_relative) {
			mark(code, target);
			loops |= instruction.mnemonic != ZYDIS_MNEMONIC_CALL &&
				 target >= piece.start && target <= entry;
		} else if (instruction.raw.imm[0].size >= 32) {
			mark_table(code, piece, instruction.raw.imm[0].value.u);
		}
		if (instruction.raw.disp.size >= 32)
			mark_table(code, piece,
				   (code_reads_nearby(&instruction) ? at : 0) +
					   (uint64_t)instruction.raw.disp.value);
	}
	return loops;
}

bool code_study(struct code *code, uint64_t function, uint64_t entry)
{
	const uint64_t *starts = (const uint64_t *)code->starts->data;
	guint first = 0;
	bool loops = false;

	for (guint high = code->starts->len - 1; first < high;) {
		guint middle = (first + high) / 2;

		if (starts[middle + 1] + SHORT_REACH <= function)
			first = middle + 1;
		else
			high = middle;
	}
	for (guint i = first; i + 1 < code->starts->len && starts[i] < function + SHORT_REACH;
	     i++) {
		if (starts[i] == function)
			loops |= decode_piece(code, (struct piece){ starts[i], starts[i + 1] },
					      entry);
		else if (!code->is_decoded[i])
			decode_piece(code, (struct piece){ starts[i], starts[i + 1] }, 0);
		code->is_decoded[i] = true;
	}
	return loops;
}

/* The slot that a call or a jump takes its target from, or 0. `end` is the address after it. */
static uint64_t slot_of(const ZydisDecodedInstruction *instruction, uint64_t end)
{
	return code_reads_nearby(instruction) ? end + (uint64_t)instruction->raw.disp.value : 0;
}

/* The same for the entry of the procedure linkage table at `address`. */
static uint64_t slot_of_entry(const struct code *code, uint64_t address)
{
	ZydisDecodedInstruction instruction;

	for (int i = 0; i < 3 && code_decode(code, address, &instruction); i++) {
		address += instruction.length;
		if (instruction.mnemonic == ZYDIS_MNEMONIC_JMP)
			return slot_of(&instruction, address);
	}
	return 0;
}

bool code_calls_entry_hook(const struct code *code, uint64_t function)
{
	ZydisDecodedInstruction instruction;

	for (uint64_t at = function; code->hook_slot && at < function + LONGEST_PROLOGUE &&
				     code_decode(code, at, &instruction) &&
				     instruction.mnemonic != ZYDIS_MNEMONIC_RET &&
				     instruction.mnemonic != ZYDIS_MNEMONIC_JMP;) {
		at += instruction.length;
		if (instruction.mnemonic == ZYDIS_MNEMONIC_CALL)
			return code->hook_slot ==
			       (instruction.raw.imm[0].is_relative
					? slot_of_entry(
						  code,
						  at + (uint64_t)instruction.raw.imm[0].value.s)
					: slot_of(&instruction, at));
	}
	return false;
}
