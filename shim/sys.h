/* System calls for the shim's own use. Unlike libc's, they leave errno alone, are no cancellation
 * points and pass through no wrapper. They return a negative errno on failure. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

static inline long sys_call(long number, long a, long b, long c, long d, long e, long f)
{
#if defined(__x86_64__)
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
	long result;

	__asm__ volatile("syscall"
			 : "=a"(result)
			 : "a"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return result;
#else
	register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
	register long x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;
	register long x5 __asm__("x5") = f;

	__asm__ volatile("svc 0"
			 : "+r"(x0)
			 : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
			 : "memory");
	return x0;
#endif
}

/* SYS(openat, AT_FDCWD, path, flags) */
#define SYS(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(name, a, b, c, d, e, f, ...) \
	sys_call(__NR_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* For calls that return an address. */
static inline bool sys_failed(long result)
{
	return (unsigned long)result > -4096UL;
}

/* Blocks every signal, glibc's own too, and returns the earlier mask. */
static inline uint64_t signals_block(void)
{
	uint64_t all = ~UINT64_C(0), earlier = 0;

	SYS(rt_sigprocmask, SIG_SETMASK, &all, &earlier, sizeof all);
	return earlier;
}

static inline void signals_restore(uint64_t mask)
{
	SYS(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}
