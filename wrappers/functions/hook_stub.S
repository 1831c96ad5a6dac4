/* The pattern of a stub, which hook_stubs.c copies to within a call's reach of the program's code.
 * Each entry takes a hook's arguments. It does what the hook's fast path would for one function,
 * and passes anything else on to the hook. */
#include "wrappers/functions/hook_stub_layout.h"

	.text
	.balign 64
	.globl hook_stub_pattern
	.hidden hook_stub_pattern
	.type hook_stub_pattern, %function
hook_stub_pattern:
.Lstart:
	.cfi_startproc
#if defined(__x86_64__)

#define DATA(member) (.Lstart + STUB_TO_DATA + member)(%rip)

/* A compiler may let several inlined functions share one call. */
.macro check_function
	cmpq DATA(DATA_FUNCTION), %rdi
	jne 1f
.endm

/* Leaves this thread's struct call_counter in %rax. A pause and a fork both change the table. */
.macro find_counter
	check_function
	movq DATA(DATA_TABLE_ADDRESS), %rax
	movq (%rax), %rax
	cmpq DATA(DATA_TABLE), %rax
	jne 1f
	movq DATA(DATA_STREAM), %rax
	movq %fs:(%rax), %rax
	addq DATA(DATA_PAGE), %rax
	movq (%rax), %rax
	testq %rax, %rax
	jz 1f
	addq DATA(DATA_COUNTER), %rax
.endm

	.org .Lstart + STUB_IGNORE_ENTER, 0xcc
	check_function
	ret
1:	jmp *DATA(DATA_ENTER_HOOK)

	.org .Lstart + STUB_IGNORE_EXIT, 0xcc
	check_function
	ret
1:	jmp *DATA(DATA_EXIT_HOOK)

	.org .Lstart + STUB_COUNT_ENTER, 0xcc
	find_counter
	incq (%rax)
	ret
1:	jmp *DATA(DATA_ENTER_HOOK)

/* With no counted call open, this ends one that began before the throttling, and is recorded. */
	.org .Lstart + STUB_COUNT_EXIT, 0xcc
	find_counter
	movq 8(%rax), %rdx
	cmpq (%rax), %rdx
	je 1f
	incq 8(%rax)
	ret
1:	jmp *DATA(DATA_EXIT_HOOK)

#endif
	.org .Lstart + STUB_SIZE
	.cfi_endproc
	.size hook_stub_pattern, STUB_SIZE

	.section .note.GNU-stack, "", %progbits
