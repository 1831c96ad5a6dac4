/* dlsym() takes its scope from its return address, so what imports_dlsym() does not answer is passed
 * on as a jump. */
	.text
	.globl	dlsym
	.type	dlsym, %function
	.balign	4
dlsym:
	.cfi_startproc
#if defined(__x86_64__)
	movq	(%rsp), %rdx
	subq	$24, %rsp
	.cfi_adjust_cfa_offset 24
	movq	%rdi, (%rsp)
	movq	%rsi, 8(%rsp)
	call	imports_dlsym
	movq	(%rsp), %rdi
	movq	8(%rsp), %rsi
	addq	$24, %rsp
	.cfi_adjust_cfa_offset -24
	testq	%rax, %rax
	jnz	1f
	jmp	*%rdx
1:	ret
#else
	mov	x2, x30
	stp	x29, x30, [sp, -32]!
	.cfi_adjust_cfa_offset 32
	.cfi_rel_offset x30, 8
	stp	x0, x1, [sp, 16]
	bl	imports_dlsym
	mov	x16, x1
	mov	x17, x0
	ldp	x0, x1, [sp, 16]
	ldp	x29, x30, [sp], 32
	.cfi_adjust_cfa_offset -32
	.cfi_restore x30
	cbnz	x17, 1f
	br	x16
1:	mov	x0, x17
	ret
#endif
	.cfi_endproc
	.size	dlsym, . - dlsym

	.section .note.GNU-stack, "", %progbits
