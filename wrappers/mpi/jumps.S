/* MPI's names, exported without knowing their types. Each jumps to its entry in mpi_jumps or, while
 * that is empty, to the address that mpi_dispatch(index, return address) gives. The arguments and
 * the return address reach the target untouched. No MPI function takes a floating-point argument. */

#if defined(__x86_64__)

.macro jump
	movq	mpi_jumps + 8 * index(%rip), %r11
	testq	%r11, %r11
	jz	1f
	jmp	*%r11
1:	movl	$index, %r11d
	jmp	dispatch
.endm

	.text
dispatch:
	.cfi_startproc
	.irp	register, rax, rdi, rsi, rdx, rcx, r8, r9
	pushq	%\register
	.cfi_adjust_cfa_offset 8
	.endr
	movl	%r11d, %edi
	movq	56(%rsp), %rsi
	call	mpi_dispatch
	movq	%rax, %r11
	.irp	register, r9, r8, rcx, rdx, rsi, rdi, rax
	popq	%\register
	.cfi_adjust_cfa_offset -8
	.endr
	jmp	*%r11
	.cfi_endproc

#elif defined(__aarch64__)

.macro jump
	adrp	x16, mpi_jumps + 8 * index
	ldr	x16, [x16, :lo12:mpi_jumps + 8 * index]
	cbz	x16, 1f
	br	x16
1:	mov	w17, index
	b	dispatch
.endm

	.text
	.balign	4
dispatch:
	.cfi_startproc
	stp	x29, x30, [sp, -80]!
	.cfi_def_cfa_offset 80
	.cfi_offset x29, -80
	.cfi_offset x30, -72
	mov	x29, sp
	stp	x0, x1, [sp, 16]
	stp	x2, x3, [sp, 32]
	stp	x4, x5, [sp, 48]
	stp	x6, x7, [sp, 64]
	mov	w0, w17
	mov	x1, x30
	bl	mpi_dispatch
	mov	x16, x0
	ldp	x0, x1, [sp, 16]
	ldp	x2, x3, [sp, 32]
	ldp	x4, x5, [sp, 48]
	ldp	x6, x7, [sp, 64]
	ldp	x29, x30, [sp], 80
	.cfi_def_cfa_offset 0
	.cfi_restore x29
	.cfi_restore x30
	br	x16
	.cfi_endproc

#else
#error "MPI is intercepted on x86-64 and AArch64 only"
#endif

.macro export name
	.globl	\name
	.type	\name, %function
\name:
	jump
	.size	\name, . - \name
	.set	index, index + 1
.endm

	.hidden	mpi_jumps, mpi_dispatch
	.set	index, 0
	.cfi_startproc
#define SYMBOL(name, function, binding) export name
#include "mpi/symbols.def"
	.cfi_endproc

	.section .note.GNU-stack, "", %progbits
