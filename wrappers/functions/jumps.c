/* setjmp() and longjmp(): their buffer's address tells the converter how far a jump went. */
#undef _FORTIFY_SOURCE

#include "shim/shim.h"
#include "wrappers/sampling/signal_stack.h"

#include <setjmp.h>

static void record(unsigned kind, const void *buffer)
{
	struct stream *stream = gate_pass();
	uint64_t address = (uintptr_t)buffer;

	if (stream && !recording_paused())
		stream_put(stream, kind, &address, sizeof address, clock_ticks());
}

/* Before glibc 2.34, libpthread calls ours as it starts each thread, which has no stream yet. */
static bool is_thread_start(void)
{
	return !this_thread.stream->id && !this_thread.in_new_context && SYS(gettid) != SYS(getpid);
}

/* Called from setjmp.S, which then jumps to the result with the caller's registers. */
#define SETJMP_HOOK(symbol)                                         \
	void *hook_##symbol(const void *buffer);                    \
	void *hook_##symbol(const void *buffer)                     \
	{                                                           \
		static struct real_slot slot = { .name = #symbol }; \
                                                                    \
		if (!is_thread_start())                             \
			record(EVENT_JUMP_SET, buffer);             \
		return real_address(&slot);                         \
	}

SETJMP_HOOK(setjmp)
SETJMP_HOOK(_setjmp)
SETJMP_HOOK(__sigsetjmp)

#define WRAP_LONGJMP(name)                                               \
	SHIM_EXPORT void name(struct __jmp_buf_tag buffer[1], int value) \
	{                                                                \
		record(EVENT_JUMP, buffer);                              \
		REAL(name)(buffer, value);                               \
		__builtin_unreachable();                                 \
	}

WRAP_LONGJMP(longjmp)
WRAP_LONGJMP(_longjmp)
WRAP_LONGJMP(siglongjmp)

void __longjmp_chk(struct __jmp_buf_tag buffer[1], int value);

/* libc's allows a jump to a lower address only if the kernel says that it leaves a signal stack. */
SHIM_EXPORT void __longjmp_chk(struct __jmp_buf_tag buffer[1], int value)
{
	record(EVENT_JUMP, buffer);
	(signal_stack_in_use() ? REAL(siglongjmp) : REAL(__longjmp_chk))(buffer, value);
	__builtin_unreachable();
}
