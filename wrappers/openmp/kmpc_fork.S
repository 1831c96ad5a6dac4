/* Lets ompt_note_fork() see a parallel region's body on its way to libomp. The call takes any number
 * of arguments, all integers or pointers, so it is passed on as a jump. */
	.text
	.globl ompt_fork_call
	.hidden ompt_fork_call
	.type ompt_fork_call, %function
ompt_fork_call:
	.cfi_startproc
#if defined(__x86_64__)
	.irp register, rdi, rsi, rdx, rcx, r8, r9, rax
	pushq %\register
	.cfi_adjust_cfa_offset 8
	.endr
	movq %rdx, %rdi
	call ompt_note_fork
	movq %rax, %r11
	.irp register, rax, r9, r8, rcx, rdx, rsi, rdi
	popq %\register
	.cfi_adjust_cfa_offset -8
	.endr
	jmp *%r11
#else
	stp x29, x30, [sp, -80]!
	.cfi_adjust_cfa_offset 80
	.cfi_rel_offset x30, 8
	stp x0, x1, [sp, 16]
	stp x2, x3, [sp, 32]
	stp x4, x5, [sp, 48]
	stp x6, x7, [sp, 64]
	mov x0, x2
	bl ompt_note_fork
	mov x16, x0
	ldp x0, x1, [sp, 16]
	ldp x2, x3, [sp, 32]
	ldp x4, x5, [sp, 48]
	ldp x6, x7, [sp, 64]
	ldp x29, x30, [sp], 80
	.cfi_adjust_cfa_offset -80
	.cfi_restore x30
	br x16
#endif
	.cfi_endproc
	.size ompt_fork_call, . - ompt_fork_call

	.section .note.GNU-stack, "", %progbits
