/* patched SCENE CALLS: calls tiny functions so often that their hooks are patched. It ends by
 * printing how many of the functions' code differs from what it was at the start. */
#include "shim/tracerun.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline, aligned(256)))
#define UNTRACED __attribute__((no_instrument_function))

static long calls;

APART long tiny_value(long x)
{
	__asm__ volatile("" : "+r"(x));
	return x + 1;
}

APART void tiny_void(void)
{
	__asm__ volatile("");
}

static inline __attribute__((always_inline)) long tiny_inlined(long x)
{
	__asm__ volatile("" : "+r"(x));
	return x + 1;
}

APART void *loop(void *unused)
{
	long sum = 0;

	errno = EDOM;
	for (long i = 0; i < calls; i++) {
		tiny_void();
		sum = tiny_inlined(tiny_value(sum));
	}
	if (sum != 2 * calls || errno != EDOM)
		abort();
	return NULL;
}

void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site);

APART void rare(void)
{
	__asm__ volatile("");
}

/* What a compiler makes of two inlined functions that it has merged. */
UNTRACED APART void merged(void *function)
{
	__cyg_profile_func_enter(function, __builtin_return_address(0));
	__cyg_profile_func_exit(function, __builtin_return_address(0));
	__asm__ volatile("");
}

static volatile enum {
	NOT_YET,
	STALLED,
	RELEASED
} stall;

APART long tiny_or_stalled(long stalls)
{
	if (stalls)
		for (stall = STALLED; stall != RELEASED;)
			__asm__ volatile("");
	return stalls;
}

UNTRACED static void *stall_in_call(void *unused)
{
	tiny_or_stalled(1);
	rare();
	return NULL;
}

/* Another thread is in a call of the function from before it is throttled until the end. */
UNTRACED static void run_beside_stalled(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, stall_in_call, NULL);
	while (stall != STALLED)
		sched_yield();
	for (long i = 0; i < 4 * calls; i++)
		tiny_or_stalled(0);
	stall = RELEASED;
	pthread_join(thread, NULL);
}

APART long tiny_or_outer(long inner_calls)
{
	long (*volatile again)(long) = tiny_or_outer;
	long sum = 1;

	for (long i = 0; i < inner_calls; i++)
		sum += again(0);
	return sum;
}

UNTRACED static void forbid_new_code(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
		BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof rules / sizeof *rules, rules };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
		abort();
}

UNTRACED static void run_threads(void)
{
	pthread_t threads[4];

	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, loop, NULL);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

UNTRACED static void run(const char *scene)
{
	char *page = (char *)((uintptr_t)tiny_value & -4096UL);

	if (!strcmp(scene, "forbidden"))
		forbid_new_code();
	if (!strcmp(scene, "writable"))
		mprotect(page, 4096, PROT_READ | PROT_WRITE | PROT_EXEC);
	if (!strcmp(scene, "threads"))
		run_threads();
	loop(NULL);
	if (!strcmp(scene, "writable"))
		*(volatile char *)page = *page;
	for (long i = 1; !strcmp(scene, "merged") && i <= calls; i++)
		merged(i % 100000 ? (void *)tiny_void : (void *)rare);
	if (!strcmp(scene, "open")) {
		run_beside_stalled();
		tiny_or_outer(4 * calls);
		rare();
	}
	if (!strcmp(scene, "pause")) {
		tracerun_pause();
		loop(NULL);
		tracerun_resume();
		loop(NULL);
	}
	if (!strcmp(scene, "fork-forbidden"))
		forbid_new_code();
	if (!strncmp(scene, "fork", 4) && !fork()) {
		merged(rare);
		loop(NULL);
		_exit(0);
	}
	wait(NULL);
}

int main(int argc, char **argv)
{
	const void *functions[] = { tiny_value, tiny_void, loop, merged };
	char before[4][256];
	int changed = 0;

	for (int i = 0; i < 4; i++)
		memcpy(before[i], functions[i], sizeof before[i]);
	calls = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
	run(argv[1]);
	for (int i = 0; i < 4; i++)
		changed += memcmp(before[i], functions[i], sizeof before[i]) != 0;
	printf("%d\n", changed);
	return 0;
}
