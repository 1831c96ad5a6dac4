#include "wrappers/sampling/ring_waits.h"

#include "shim/shim.h"
#include "wrappers/sampling/kernel_action.h"

#include <errno.h>
#include <fcntl.h>

#if defined(__x86_64__)
enum {
	IO_URING_ENTER = 426,
	ENTER_WAITS = 1 << 0,
	ENTER_WAKES_POLLER = 1 << 1,
	ENTER_REGISTERED_RING = 1 << 4,
};

static bool is_ring(uint32_t fd)
{
	static const char ring[] = "anon_inode:[io_uring]";
	char path[48], target[sizeof ring];
	struct text text = text_in(path, sizeof path);

	text_add(&text, "/proc/thread-self/fd/");
	text_add_number(&text, fd);
	return SYS(readlinkat, AT_FDCWD, path, target, sizeof target) == sizeof ring - 1 &&
	       memcmp(target, ring, sizeof ring - 1) == 0;
}

/* A registered ring has no descriptor to tell it by, but the code has just loaded the number. */
static bool follows_number(uintptr_t address)
{
	static const uint8_t load[] = { 0xb8, IO_URING_ENTER & 0xff, IO_URING_ENTER >> 8, 0, 0 };
	uint8_t code[32];

	return memory_read(code, (const void *)(address - sizeof code), sizeof code) &&
	       memmem(code, sizeof code, load, sizeof load);
}

static bool has_other_signal(const ucontext_t *context, int tick)
{
	uint64_t pending = 0;

	SYS(rt_sigpending, &pending, sizeof pending);
	return pending & ~context->uc_sigmask.__val[0] & ~signal_bit(tick);
}

static bool is_of_ring(const greg_t *registers)
{
	return registers[REG_R10] & ENTER_REGISTERED_RING
		       ? follows_number((uintptr_t)registers[REG_RIP])
		       : is_ring((uint32_t)registers[REG_RDI]);
}

void ring_wait_again(void);

/* The context lacks the call's number, so its arguments have to tell. The instruction leaves its
 * own end in rcx. */
void ring_waits_resume(ucontext_t *context, int tick)
{
	greg_t *registers = context->uc_mcontext.gregs, result = registers[REG_RAX];
	uint32_t flags = (uint32_t)registers[REG_R10];
	/* Having submitted, it reports that. One with a time limit may end early anyway. */
	bool may_be_short = result > 0 && result == (uint32_t)registers[REG_RSI] &&
			    (uint32_t)registers[REG_RDX] &&
			    !(flags & ~(ENTER_WAITS | ENTER_WAKES_POLLER | ENTER_REGISTERED_RING));

	if (registers[REG_RCX] != registers[REG_RIP] || !(flags & ENTER_WAITS) ||
	    (result != -EINTR && !may_be_short) || has_other_signal(context, tick) ||
	    !is_of_ring(registers))
		return;
	if (may_be_short) {
		registers[REG_RIP] = (greg_t)ring_wait_again;
	} else {
		registers[REG_RAX] = IO_URING_ENTER;
		registers[REG_RIP] -= 2;
	}
}
#else
/* There, the result has overwritten the first argument. */
void ring_waits_resume(ucontext_t *context, int tick)
{
}
#endif
