#include "tools/attach/frame_pointer.h"

#include <Zydis/Zydis.h>

enum {
	LONGEST_PROLOGUE = 128,
	LONGEST_CALL = 7,
	/* How much further the stack pointer may have gone, as by alloca(). */
	FARTHEST_FRAME = 1 << 20,
};

static bool decode(const uint8_t *code, size_t size, ZydisDecodedInstruction *instruction,
		   ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT])
{
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, size, instruction, operands));
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister name)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == name;
}

/* What the prologue takes of the stack after it has set the frame pointer; or -1 if it sets none.
 * Old return addresses lie about in there. */
static int64_t size_of_locals(uint32_t pid, uint64_t function)
{
	uint8_t code[LONGEST_PROLOGUE];
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	int64_t size = -1;

	if (!remote_read(pid, function, code, sizeof code))
		return -1;
	for (size_t at = 0; decode(code + at, sizeof code - at, &instruction, operands) &&
			    (size < 0 || !instruction.meta.branch_type);
	     at += instruction.length) {
		if (instruction.mnemonic == ZYDIS_MNEMONIC_MOV &&
		    is_register(&operands[0], ZYDIS_REGISTER_RBP) &&
		    is_register(&operands[1], ZYDIS_REGISTER_RSP))
			size = 0;
		else if (size >= 0 && instruction.mnemonic == ZYDIS_MNEMONIC_PUSH)
			size += sizeof(uint64_t);
		else if (size >= 0 && instruction.mnemonic == ZYDIS_MNEMONIC_SUB &&
			 is_register(&operands[0], ZYDIS_REGISTER_RSP) &&
			 operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
			size += operands[1].imm.value.s;
	}
	return size;
}

static bool follows_call(uint32_t pid, uint64_t address)
{
	uint8_t code[LONGEST_CALL];
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

	if (!remote_read(pid, address - sizeof code, code, sizeof code))
		return false;
	for (size_t size = 2; size <= sizeof code; size++)
		if (decode(code + sizeof code - size, size, &instruction, operands) &&
		    instruction.mnemonic == ZYDIS_MNEMONIC_CALL && instruction.length == size)
			return true;
	return false;
}

uint64_t frame_pointer_find(struct remote_stack *stack, uint64_t function, uint64_t stack_pointer,
			    bool (*is_code)(uint64_t address, void *data), void *data)
{
	int64_t locals = size_of_locals(stack->pid, function);
	uint64_t first = (stack_pointer + (uint64_t)locals + 15) & ~UINT64_C(15), address;

	for (uint64_t at = first; locals >= 0 && at < first + FARTHEST_FRAME &&
				  remote_stack_read(stack, at + sizeof address, &address);
	     at += 16)
		if (follows_call(stack->pid, address) && is_code(address - 1, data))
			return at;
	return 0;
}
