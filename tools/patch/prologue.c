#include "tools/patch/prologue.h"

#include <string.h>

enum opcode {
	TWO_BYTES = 0x0f,
	SHORT_BRANCH = 0x70, /* With a condition in the low four bits, as the next. */
	FAR_BRANCH = 0x80,
	JUMP = 0xe9,
	INDIRECT = 0xff,
	/* In the byte after that: */
	PUSH_NEARBY = 0x35,
	CALL_TO_JUMP = 0x10 ^ 0x20,
};

#define CANNOT_MOVE "their first instructions cannot be moved"

static void put(struct patch *patch, const void *bytes, size_t size)
{
	memcpy(patch->moved + patch->moved_size, bytes, size);
	patch->moved_size += size;
}

/* `at` is the place of the distance in the instruction that was put last. */
static void aim(struct patch *patch, size_t at, uint64_t target)
{
	uint32_t distance = (uint32_t)(target - patch->moved_size);

	memcpy(patch->moved + at, &distance, sizeof distance);
	patch->distances |= UINT64_C(1) << at;
}

static void put_jump(struct patch *patch, const uint8_t *opcode, size_t size, uint64_t target)
{
	put(patch, opcode, size);
	patch->moved_size += sizeof(uint32_t);
	aim(patch, patch->moved_size - sizeof(uint32_t), target);
}

/* The callee must return to the function's own code, which has the unwind tables. */
static void put_return_address(struct patch *patch, uint64_t address)
{
	int32_t distance = -(patch->moved_size + 6 + (int32_t)sizeof patch->after_call);

	patch->after_call = address;
	put(patch, (uint8_t[]){ INDIRECT, PUSH_NEARBY }, 2);
	put(patch, &distance, sizeof distance);
}

static bool uses_stack_pointer(const ZydisDecodedInstruction *instruction)
{
	return instruction->raw.modrm.rm == 4 &&
	       (instruction->raw.modrm.mod == 3 || instruction->raw.sib.base == 4);
}

static bool move_branch(struct patch *patch, const ZydisDecodedInstruction *instruction,
			uint64_t target)
{
	uint8_t kind = instruction->opcode & 0xf0;

	if (instruction->mnemonic == ZYDIS_MNEMONIC_CALL ||
	    instruction->mnemonic == ZYDIS_MNEMONIC_JMP)
		put_jump(patch, (uint8_t[]){ JUMP }, 1, target);
	else if (kind == SHORT_BRANCH || kind == FAR_BRANCH)
		put_jump(patch, (uint8_t[]){ TWO_BYTES, FAR_BRANCH | (instruction->opcode & 0x0f) },
			 2, target);
	else
		return false;
	return true;
}

/* `end` is the address after it. */
static bool move(struct patch *patch, const ZydisDecodedInstruction *instruction,
		 const uint8_t *bytes, uint64_t end)
{
	bool calls = instruction->mnemonic == ZYDIS_MNEMONIC_CALL;

	if (calls) {
		if (end < patch->start + PATCH_JUMP_SIZE ||
		    instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
		    uses_stack_pointer(instruction))
			return false;
		put_return_address(patch, end);
	}
	if (instruction->raw.imm[0].is_relative)
		return move_branch(patch, instruction,
				   end + (uint64_t)instruction->raw.imm[0].value.s);

	size_t at = patch->moved_size;
	put(patch, bytes, instruction->length);
	if (calls)
		patch->moved[at + instruction->raw.modrm.offset] ^= CALL_TO_JUMP;
	if (code_reads_nearby(instruction))
		aim(patch, at + instruction->raw.disp.offset,
		    end + (uint64_t)instruction->raw.disp.value);
	/* These may stop the thread, or resume it, at an address that is looked at. */
	return instruction->meta.category != ZYDIS_CATEGORY_SYSCALL &&
	       instruction->meta.category != ZYDIS_CATEGORY_INTERRUPT;
}

static bool ends_function(const ZydisDecodedInstruction *instruction)
{
	return instruction->mnemonic == ZYDIS_MNEMONIC_RET ||
	       instruction->mnemonic == ZYDIS_MNEMONIC_JMP ||
	       instruction->mnemonic == ZYDIS_MNEMONIC_UD2;
}

static bool is_padding(const ZydisDecodedInstruction *instruction)
{
	return instruction->mnemonic == ZYDIS_MNEMONIC_NOP ||
	       instruction->mnemonic == ZYDIS_MNEMONIC_INT3;
}

const char *prologue_move(struct code *code, uint64_t function, struct patch *patch)
{
	ZydisDecodedInstruction instruction;
	const uint8_t *bytes = code_decode(code, function, &instruction);
	bool has_ended = false, has_called = false;

	/* Indirect calls must still find this first. */
	*patch = (struct patch){ function,
				 function + (bytes && instruction.mnemonic == ZYDIS_MNEMONIC_ENDBR64
						     ? instruction.length
						     : 0) };
	if (code_study(code, function, patch->start))
		return "a loop begins at their very start";
	while (patch->covered_size < PATCH_JUMP_SIZE) {
		uint64_t address = patch->start + patch->covered_size;

		if (!(bytes = code_decode(code, address, &instruction)))
			return CANNOT_MOVE;
		if (has_ended && (!is_padding(&instruction) || code_is_target(code, address)))
			return "they are shorter than a jump";
		if (!has_ended && !move(patch, &instruction, bytes, address + instruction.length))
			return CANNOT_MOVE;
		has_ended |= ends_function(&instruction);
		has_called = instruction.mnemonic == ZYDIS_MNEMONIC_CALL;
		memcpy(patch->covered + patch->covered_size, bytes, instruction.length);
		patch->covered_size += instruction.length;
	}
	for (size_t i = 1; i < patch->covered_size; i++)
		if (code_is_target(code, patch->start + i))
			return "other code jumps into their first bytes";
	if (!has_ended && !has_called)
		put_jump(patch, (uint8_t[]){ JUMP }, 1, patch->start + patch->covered_size);
	return NULL;
}
