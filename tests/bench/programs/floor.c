/* The limit: preloaded hooks that read the cycle counter and keep nothing. */
#include <stdint.h>

__thread uint64_t floor_sink __attribute__((tls_model("initial-exec")));

static inline uint64_t ticks(void)
{
#ifdef __aarch64__
	uint64_t t;
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(t));
	return t;
#else
	return __builtin_ia32_rdtsc();
#endif
}

void __cyg_profile_func_enter(void *function, void *site)
{
	floor_sink = ticks();
}
void __cyg_profile_func_exit(void *function, void *site)
{
	floor_sink = ticks();
}
