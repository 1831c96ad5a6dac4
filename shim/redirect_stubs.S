/* The code of the redirects. Stub N loads the address of redirects[N] into a scratch register and
 * goes to its `jump`. The arguments and the return address reach the function untouched. */
#include "shim/redirect.h"

#define WRAPPER 8
#define TARGET 16

	.text
	.globl	redirect_stubs, redirect_ask, redirect_pass_details
	.hidden	redirect_stubs, redirect_ask, redirect_pass_details
	.hidden	redirects, redirect_enter, this_redirect
	.type	redirect_stubs, %function
	.type	redirect_ask, %function
	.type	redirect_pass_details, %function

#if defined(__x86_64__)

.macro stub
	leaq	redirects + REDIRECT_SIZE * index(%rip), %r11
	jmp	*(%r11)
.endm

/* Goes where redirect_enter() says. */
redirect_ask:
	.cfi_startproc
	.irp	register, rax, rdi, rsi, rdx, rcx, r8, r9
	pushq	%\register
	.cfi_adjust_cfa_offset 8
	.endr
	subq	$128, %rsp
	.cfi_adjust_cfa_offset 128
	.irp	number, 0, 1, 2, 3, 4, 5, 6, 7
	movups	%xmm\number, 16 * \number(%rsp)
	.endr
	movq	%r11, %rdi
	call	redirect_enter
	movq	%rax, %r11
	.irp	number, 0, 1, 2, 3, 4, 5, 6, 7
	movups	16 * \number(%rsp), %xmm\number
	.endr
	addq	$128, %rsp
	.cfi_adjust_cfa_offset -128
	.irp	register, r9, r8, rcx, rdx, rsi, rdi, rax
	popq	%\register
	.cfi_adjust_cfa_offset -8
	.endr
	jmp	*%r11
	.cfi_endproc
	.size	redirect_ask, . - redirect_ask

redirect_pass_details:
	.cfi_startproc
	movq	this_redirect@gottpoff(%rip), %r10
	movq	%r11, %fs:(%r10)
	jmp	*WRAPPER(%r11)
	.cfi_endproc

#elif defined(__aarch64__)

.macro stub
	adrp	x16, redirects + REDIRECT_SIZE * index
	add	x16, x16, :lo12:redirects + REDIRECT_SIZE * index
	ldar	x17, [x16]
	br	x17
.endm

/* Goes where redirect_enter() says. The loader's lazy binding expects the address of the slot in
 * x16, and a redirect that is not yet bound has that as its target. */
	.balign	4
redirect_ask:
	.cfi_startproc
	stp	x29, x30, [sp, -224]!
	.cfi_def_cfa_offset 224
	.cfi_offset x29, -224
	.cfi_offset x30, -216
	mov	x29, sp
	stp	x0, x1, [sp, 16]
	stp	x2, x3, [sp, 32]
	stp	x4, x5, [sp, 48]
	stp	x6, x7, [sp, 64]
	stp	x8, x16, [sp, 80]
	stp	q0, q1, [sp, 96]
	stp	q2, q3, [sp, 128]
	stp	q4, q5, [sp, 160]
	stp	q6, q7, [sp, 192]
	mov	x0, x16
	bl	redirect_enter
	mov	x17, x0
	ldp	x0, x1, [sp, 16]
	ldp	x2, x3, [sp, 32]
	ldp	x4, x5, [sp, 48]
	ldp	x6, x7, [sp, 64]
	ldp	x8, x16, [sp, 80]
	ldp	q0, q1, [sp, 96]
	ldp	q2, q3, [sp, 128]
	ldp	q4, q5, [sp, 160]
	ldp	q6, q7, [sp, 192]
	ldp	x29, x30, [sp], 224
	.cfi_def_cfa_offset 0
	.cfi_restore x29
	.cfi_restore x30
	ldr	x16, [x16, TARGET]
	br	x17
	.cfi_endproc
	.size	redirect_ask, . - redirect_ask

redirect_pass_details:
	.cfi_startproc
	mrs	x9, tpidr_el0
	adrp	x17, :gottprel:this_redirect
	ldr	x17, [x17, :gottprel_lo12:this_redirect]
	str	x16, [x9, x17]
	ldr	x17, [x16, WRAPPER]
	br	x17
	.cfi_endproc

#else
#error "tracerun runs on x86-64 and AArch64 only"
#endif

	.size	redirect_pass_details, . - redirect_pass_details

	.balign	REDIRECT_STUB_SIZE
redirect_stubs:
	.cfi_startproc
	.set	index, 0
	.rept	MOST_REDIRECTS
	stub
	.balign	REDIRECT_STUB_SIZE
	.set	index, index + 1
	.endr
	.cfi_endproc
	.size	redirect_stubs, . - redirect_stubs

	.section .note.GNU-stack, "", %progbits
