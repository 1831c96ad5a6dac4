/* The x86-64 code of one ELF file, and the addresses in it that something may jump to. */
#pragma once

#include "tools/symbols/elf_file.h"

#include <Zydis/Zydis.h>

/* `functions` is from elf_file_functions(). NULL if the file is not for x86-64. */
struct code *code_new(struct elf_file *file, const GArray *functions);
void code_free(struct code *code);

/* The instruction at `address`, and its bytes; or NULL if there is none. */
const uint8_t *code_decode(const struct code *code, uint64_t address,
			   ZydisDecodedInstruction *instruction);

/* Whether the instruction has a memory operand at a distance from its own end. */
bool code_reads_nearby(const ZydisDecodedInstruction *instruction);

/* Looks at all that could lead into the first bytes of the function. Returns whether it jumps to
 * its own start, or to `entry`, which may lie a little after that. */
bool code_study(struct code *code, uint64_t function, uint64_t entry);

/* For an address in those first bytes. */
bool code_is_target(const struct code *code, uint64_t address);

/* Whether it was built with -finstrument-functions. */
bool code_calls_entry_hook(const struct code *code, uint64_t function);
