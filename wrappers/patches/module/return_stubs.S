/* Room for the return stubs, and an unwind table for them. It is a library of its own so that every
 * unwinder finds that table, and only a process with --functions has the room. */
#include "wrappers/patches/layout.h"

#define BYTE(value, n) (((value) >> (8 * (n))) & 0xff)

	.section .bss.stubs, "aw", @nobits
	.balign 4096
	.globl tracerun_return_stubs
	.type tracerun_return_stubs, %object
tracerun_return_stubs:
#if defined(__x86_64__)
	.cfi_startproc
	.cfi_personality 0x9b, .Lpersonality
	/* A stub has its caller's stack pointer, by which libgcc tells frames apart. This mark makes
	 * them differ, and means that the address below is taken as that of the call itself. */
	.cfi_signal_frame
	/* CFA = rsp + (rip % RETURN_STUB_SIZE >= STUB_HAS_PUSHED) * 8 */
	.cfi_escape 0x0f, 11, 0x77, 0, 0x80, 0, 0x30 + RETURN_STUB_SIZE - 1, 0x1a, \
		0x30 + STUB_HAS_PUSHED, 0x2a, 0x33, 0x24, 0x22
	/* rip = *((rip & -RETURN_STUB_SIZE) + RETURN_STUBS_SIZE) - 1 */
	.cfi_escape 0x16, 16, 14, 0x80, 0, 0x09, 0x100 - RETURN_STUB_SIZE, 0x1a, 0x0c, \
		0, 0, BYTE(RETURN_STUBS_SIZE, 2), BYTE(RETURN_STUBS_SIZE, 3), 0x22, 0x06, 0x31, 0x1c
	.skip RETURN_STUBS_SIZE
	.cfi_endproc
#endif
	.skip RETURN_STUBS_SIZE
.Lpersonality: /* The start of struct stub_links. */
	.skip 16
	.size tracerun_return_stubs, . - tracerun_return_stubs

	.section .note.GNU-stack, "", %progbits
