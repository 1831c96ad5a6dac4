/* Where the handler of ticks returns to. Debuggers know a signal's frame by these instructions. */
#include <sys/syscall.h>

	.text
	nop
	.globl tick_return
	.hidden tick_return
	.type tick_return, %function
tick_return:
#if defined(__x86_64__)
	movq $__NR_rt_sigreturn, %rax
	syscall
#else
	mov x8, __NR_rt_sigreturn
	svc 0
#endif
	.size tick_return, . - tick_return

	.section .note.GNU-stack, "", %progbits
