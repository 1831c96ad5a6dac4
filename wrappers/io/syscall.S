/* Some programs return from syscall() on another stack. So unless syscalls.c watches the number,
 * this jumps to libc's and leaves no frame. */

	.text
	.globl syscall
	.type syscall, %function
syscall:
	.cfi_startproc
#if defined(__x86_64__)
	movl %edi, %eax
	andl $511, %eax
	leaq syscall_is_watched(%rip), %r11
	cmpb $0, (%r11, %rax)
	jne syscall_watched
	movq syscall_of_libc(%rip), %r11
	testq %r11, %r11
	jz syscall_watched
	jmp *%r11
#else
	and x16, x0, 511
	adrp x17, syscall_is_watched
	add x17, x17, :lo12:syscall_is_watched
	ldrb w16, [x17, x16]
	cbnz w16, 1f
	adrp x17, syscall_of_libc
	ldr x16, [x17, :lo12:syscall_of_libc]
	cbz x16, 1f
	br x16
1:	b syscall_watched
#endif
	.cfi_endproc
	.size syscall, . - syscall

	.section .note.GNU-stack, "", %progbits
