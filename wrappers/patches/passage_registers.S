/* Keeps the program's registers around the functions of passage.h. */
#include "wrappers/patches/layout.h"

#define SAVED 72            /* Nine registers. */
#define VECTOR_STATE 0xe7   /* x87, SSE, AVX and AVX-512. */
#define VECTOR_STATE_SIZE 2688
#define XSAVE_HEADER 512

	.text
	.globl passage_enter, passage_return
	.hidden passage_enter, passage_return
	.type passage_enter, %function
	.type passage_return, %function

#if defined(__x86_64__)

/* Leaves a struct next_step in %rax and %rdx, and the nine registers on the stack. */
.macro pass quickly, slowly
	.irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbp
	pushq %\register
	.cfi_adjust_cfa_offset 8
	.endr
	.cfi_rel_offset rbp, 0
	movq %rsp, %rbp
	.cfi_def_cfa_register rbp
	pushq $0
	leaq 8 + SAVED(%rbp), %rdi
	movq %rsp, %rsi
	andq $-16, %rsp
	call \quickly
	testq %rax, %rax
	jnz 3f

	subq $VECTOR_STATE_SIZE, %rsp
	andq $-64, %rsp
	cmpb $0, passage_has_xsave(%rip)
	je 1f
	.irp offset, 0, 8, 16, 24, 32, 40, 48, 56
	movq $0, XSAVE_HEADER + \offset(%rsp)
	.endr
	movl $VECTOR_STATE, %eax
	xorl %edx, %edx
	xsave64 (%rsp)
	jmp 2f
1:	fxsave64 (%rsp)
2:	leaq 8 + SAVED(%rbp), %rdi
	leaq -8(%rbp), %rsi
	call \slowly
	movq %rax, %rsi
	movq %rdx, %rdi
	cmpb $0, passage_has_xsave(%rip)
	je 1f
	movl $VECTOR_STATE, %eax
	xorl %edx, %edx
	xrstor64 (%rsp)
	jmp 2f
1:	fxrstor64 (%rsp)
2:	movq %rsi, %rax
	movq %rdi, %rdx

3:	leave
	.cfi_restore rbp
	.cfi_def_cfa rsp, SAVED + 8
.endm

.macro restore
	.irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
	popq %\register
	.cfi_adjust_cfa_offset -8
	.endr
.endm

/* The next address goes in the red zone, which a signal leaves alone. Every call has its return, so
 * that the processor predicts them. */
	.balign 64
passage_enter:
	.cfi_startproc
	pass passage_enter_quickly, passage_enter_slowly
	testq %rdx, %rdx
	jz 1f
	.cfi_remember_state
	movq %rax, SAVED + 16 - NEXT_ADDRESS_DEPTH(%rsp)
	restore
	ret $8
	.cfi_restore_state
1:	movq %rax, SAVED + 8 - NEXT_ADDRESS_DEPTH(%rsp)
	restore
	ret
	.cfi_endproc
	.size passage_enter, . - passage_enter

	.balign 64
passage_return:
	.cfi_startproc
	pass passage_return_quickly, passage_return_slowly
	restore
	ret
	.cfi_endproc
	.size passage_return, . - passage_return

#else
passage_enter:
passage_return:
	ret
#endif

	.section .note.GNU-stack, "", %progbits
