/* What the kernel calls in place of a handler of the program's: see handlers.c. */
	.text
	.globl handler_entry
	.hidden handler_entry
	.type handler_entry, %function
handler_entry:
	.cfi_startproc
#if defined(__x86_64__)
	mov %rsp, %rcx
	sub $24, %rsp
	.cfi_adjust_cfa_offset 24
	mov %rdi, (%rsp)
	mov %rsi, 8(%rsp)
	mov %rdx, 16(%rsp)
	call handler_move_frame
	mov (%rsp), %rdi
	mov 8(%rsp), %rsi
	mov 16(%rsp), %rdx
	add %rax, %rsi
	add %rax, %rdx
	lea 24(%rsp, %rax), %rsp
	.cfi_adjust_cfa_offset -24
	mov %rsp, %rcx
	jmp handler_run
#else
	mov x3, sp
	stp x0, x30, [sp, -32]!
	.cfi_def_cfa_offset 32
	.cfi_offset x30, -24
	stp x1, x2, [sp, 16]
	bl handler_move_frame
	mov x9, x0
	ldp x1, x2, [sp, 16]
	ldp x0, x30, [sp], 32
	.cfi_def_cfa_offset 0
	.cfi_restore x30
	add x1, x1, x9
	add x2, x2, x9
	add x29, x29, x9
	add sp, sp, x9
	mov x3, sp
	b handler_run
#endif
	.cfi_endproc
	.size handler_entry, . - handler_entry

	.section .note.GNU-stack, "", %progbits
