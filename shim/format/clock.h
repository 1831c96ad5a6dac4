/* The clocks that stamp records, and the pairs of readings that turn their ticks into time. */
#pragma once

#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum clock_kind {
	CLOCK_KIND_COUNTER = 0,   /* The TSC, or AArch64's virtual counter. */
	CLOCK_KIND_MONOTONIC = 1, /* CLOCK_MONOTONIC_RAW, in nanoseconds. */
};

struct clock_pair {
	uint64_t ticks;
	uint64_t raw_ns;  /* CLOCK_MONOTONIC_RAW */
	uint64_t unix_ns; /* CLOCK_REALTIME, which may step. */
};

static inline uint64_t clock_counter(void)
{
#if defined(__x86_64__)
	uint32_t low, high;

	/* Unlike the builtin, this lets the compiler use the halves without joining them. */
	__asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
	return (uint64_t)high << 32 | low;
#elif defined(__aarch64__)
	uint64_t ticks;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
#else
#error "tracerun supports x86-64 and AArch64"
#endif
}

static inline uint64_t clock_nanoseconds(clockid_t clock)
{
	struct timespec now = { 0 };

#if !__GLIBC_PREREQ(2, 31)
	/* There, clock_gettime() crashes before libc's constructor has run, which also sets
	 * `environ`. */
	if (!environ)
		syscall(SYS_clock_gettime, clock, &now);
	else
#endif
		clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_read(enum clock_kind kind)
{
	return kind == CLOCK_KIND_COUNTER ? clock_counter()
					  : clock_nanoseconds(CLOCK_MONOTONIC_RAW);
}

/* The tightest of a few tries, since an interrupt may fall between the readings. */
static inline struct clock_pair clock_read_pair(enum clock_kind kind)
{
	struct clock_pair pair = { 0 };
	uint64_t tightest = UINT64_MAX;

	for (int try = 0; try < 3; try++) {
		uint64_t before = clock_read(kind);
		uint64_t raw_ns = clock_nanoseconds(CLOCK_MONOTONIC_RAW);
		uint64_t gap = clock_read(kind) - before;

		if (gap < tightest) {
			tightest = gap;
			pair.ticks = kind == CLOCK_KIND_COUNTER ? before + gap / 2 : raw_ns;
			pair.raw_ns = raw_ns;
			pair.unix_ns = clock_nanoseconds(CLOCK_REALTIME);
		}
	}
	return pair;
}
