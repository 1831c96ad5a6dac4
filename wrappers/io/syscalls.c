/* Calls that are not recorded, but close descriptors or give out numbers that others have had. What
 * is behind those is forgotten, and named afresh at its next use. */
#include "wrappers/io/descriptors.h"
#include "wrappers/waits/futex.h"

#include <unistd.h>

#ifndef __NR_close_range
#define __NR_close_range 436
#endif
#ifndef __NR_openat2
#define __NR_openat2 437
#endif

enum effect {
	NO_EFFECT,
	CLOSES_FIRST_ARGUMENT,
	CLOSES_RANGE,
	RETURNS_DESCRIPTOR,
	WAITS_OR_WAKES, /* Recorded by futex.c. */
};

/* These three are for syscall.S. */
long syscall_watched(long number, long a, long b, long c, long d, long e, long f);

long (*syscall_of_libc)(long number, ...);

const uint8_t syscall_is_watched[512] = {
	[__NR_close] = CLOSES_FIRST_ARGUMENT,     [__NR_close_range] = CLOSES_RANGE,
	[__NR_openat] = RETURNS_DESCRIPTOR,       [__NR_openat2] = RETURNS_DESCRIPTOR,
	[__NR_dup] = RETURNS_DESCRIPTOR,          [__NR_dup3] = RETURNS_DESCRIPTOR,
	[__NR_memfd_create] = RETURNS_DESCRIPTOR, [__NR_futex] = WAITS_OR_WAKES,
#ifdef __NR_open
	[__NR_open] = RETURNS_DESCRIPTOR,         [__NR_creat] = RETURNS_DESCRIPTOR,
	[__NR_dup2] = RETURNS_DESCRIPTOR,
#endif
};

__attribute__((constructor)) static void find_syscall(void)
{
	__atomic_store_n(&syscall_of_libc, REAL(syscall), __ATOMIC_RELAXED);
}

long syscall_watched(long number, long a, long b, long c, long d, long e, long f)
{
	enum effect effect = (unsigned long)number < sizeof syscall_is_watched
				     ? syscall_is_watched[number]
				     : NO_EFFECT;

	if (effect == WAITS_OR_WAKES)
		return futex_call(CALL_SITE, a, b, c, d, e, f);
	if (effect == CLOSES_FIRST_ARGUMENT)
		descriptors_lost((unsigned)a, (unsigned)a);
	else if (effect == CLOSES_RANGE && !(unsigned)c)
		descriptors_lost((unsigned)a, (unsigned)b);

	long result = REAL(syscall)(number, a, b, c, d, e, f);
	if (effect == RETURNS_DESCRIPTOR && result >= 0)
		descriptors_lost((unsigned)result, (unsigned)result);
	return result;
}

#if __GLIBC_PREREQ(2, 34)
WRAPPER(int, login_tty, (int fd))
{
	int result = NEXT(login_tty)(fd);

	if (!result) {
		descriptors_lost(STDIN_FILENO, STDERR_FILENO);
		descriptors_lost((unsigned)fd, (unsigned)fd);
	}
	return result;
}
#endif
