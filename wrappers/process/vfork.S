/* The child of a vfork returns first and overwrites the stack, so the return address waits in a
 * register that the system call keeps. vfork_after() then returns to the caller, in both. */
#include <sys/syscall.h>

	.text
	.globl vfork
	.type vfork, %function
vfork:
	.cfi_startproc
#if defined(__x86_64__)
	movq (%rsp), %rdi
	subq $8, %rsp
	.cfi_adjust_cfa_offset 8
	call vfork_before
	addq $8, %rsp
	popq %rdi
	.cfi_adjust_cfa_offset -16
	.cfi_register %rip, %rdi
	movl $SYS_vfork, %eax
	syscall
	pushq %rdi
	.cfi_adjust_cfa_offset 8
	.cfi_restore %rip
	movq %rax, %rdi
	jmp vfork_after
#else
	stp x29, x30, [sp, -16]!
	.cfi_adjust_cfa_offset 16
	.cfi_rel_offset x30, 8
	mov x0, x30
	bl vfork_before
	ldp x29, x30, [sp], 16
	.cfi_adjust_cfa_offset -16
	.cfi_restore x30
	mov x0, 0x4111 /* CLONE_VM | CLONE_VFORK | SIGCHLD */
	mov x1, sp
	mov x8, SYS_clone
	svc 0
	b vfork_after
#endif
	.cfi_endproc
	.size vfork, . - vfork

	.section .note.GNU-stack, "", %progbits
