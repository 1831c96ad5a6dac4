/* A thread goes on here from an io_uring_enter() that submitted, but whose wait a tick may have cut
 * short. It waits again, and returns to rcx with the registers that the first call left. */
#if defined(__x86_64__)
#define RED_ZONE 128

	.text
	.globl ring_wait_again
	.hidden ring_wait_again
	.type ring_wait_again, @function
ring_wait_again:
	.cfi_startproc
	.cfi_def_cfa %rsp, 0
	.cfi_register %rip, %rcx
	lea -RED_ZONE-24(%rsp), %rsp
	.cfi_def_cfa_offset RED_ZONE + 24
	mov %rcx, 16(%rsp)
	.cfi_rel_offset %rip, 16
	mov %rax, 8(%rsp)
	mov %rsi, (%rsp)
	mov $0, %esi /* Nothing to submit. Unlike xor, this keeps the flags. */
	mov $426, %eax
	syscall
	mov (%rsp), %rsi
	mov 8(%rsp), %rax
	mov 16(%rsp), %rcx
	.cfi_register %rip, %rcx
	lea RED_ZONE+24(%rsp), %rsp
	.cfi_def_cfa_offset 0
	jmp *%rcx
	.cfi_endproc
	.size ring_wait_again, . - ring_wait_again
#endif

	.section .note.GNU-stack, "", %progbits
