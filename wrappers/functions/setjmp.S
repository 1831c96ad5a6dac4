/* setjmp() saves its caller's frame, so its wrapper must leave none of its own. */

.macro wrap name
	.text
	.globl \name
	.type \name, %function
\name:
	.cfi_startproc
#if defined(__x86_64__)
	subq $24, %rsp
	.cfi_adjust_cfa_offset 24
	movq %rdi, (%rsp)
	movq %rsi, 8(%rsp)
	call hook_\name
	movq (%rsp), %rdi
	movq 8(%rsp), %rsi
	addq $24, %rsp
	.cfi_adjust_cfa_offset -24
	jmp *%rax
#else
	stp x29, x30, [sp, -32]!
	.cfi_adjust_cfa_offset 32
	.cfi_rel_offset x30, 8
	stp x0, x1, [sp, 16]
	bl hook_\name
	mov x16, x0
	ldp x0, x1, [sp, 16]
	ldp x29, x30, [sp], 32
	.cfi_adjust_cfa_offset -32
	.cfi_restore x30
	br x16
#endif
	.cfi_endproc
	.size \name, . - \name
.endm

wrap setjmp
wrap _setjmp
wrap __sigsetjmp

	.section .note.GNU-stack, "", %progbits
