/* Uses of signal stacks that a sampler could disturb. The argument chooses one; each prints "ok" if
 * all is as the kernel would have it. */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))
#define KEEP __attribute__((noinline))
#define AUTODISARM ((int)(1U << 31))
#define HERE ((char *)__builtin_frame_address(0))

enum {
	ROOMY = 65536,
	MARK = 0xa5
};

static char area[3 * ROOMY] __attribute__((aligned(64)));
static stack_t own;
static volatile long sink, handled;

static long cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static KEEP void burn(long ms)
{
	for (long end = cpu_ms() + ms; cpu_ms() < end;)
		for (int i = 0; i < 50000; i++)
			sink++;
}

static void set_stack(size_t size, int flags)
{
	memset(area, MARK, sizeof area);
	own = (stack_t){ area + ROOMY, flags, size };
	while (sigaltstack(&own, NULL))
		CHECK(errno == ENOMEM && (own.ss_size += 512) < ROOMY);
}

static void check_unwritten(size_t from, size_t to)
{
	for (size_t i = from; i < to; i++)
		CHECK(area[i] == (char)MARK);
}

static int is_on_own(const void *address)
{
	return (uintptr_t)address - (uintptr_t)own.ss_sp < own.ss_size;
}

static stack_t current_stack(void)
{
	stack_t stack;

	CHECK(!sigaltstack(NULL, &stack));
	return stack;
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
	struct sigaction action = { .sa_sigaction = handler,
				    .sa_flags = SA_SIGINFO | SA_ONSTACK | flags };

	CHECK(!sigaction(number, &action, NULL));
}

/* No signal of the program's arrives, so the stack is not written, and may even be gone. */
static void unused(void)
{
	set_stack(2048, 0);
	burn(30);
	check_unwritten(0, sizeof area);
	CHECK(current_stack().ss_sp == own.ss_sp && current_stack().ss_size == own.ss_size);

	own = (stack_t){ mmap(NULL, ROOMY, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 0,
			 ROOMY };
	CHECK(!sigaltstack(&own, NULL));
	burn(30);
}

/* Leaves less of the stack than a signal's frame takes. */
static KEEP void burn_at_the_bottom(void)
{
	volatile char filler[HERE - (char *)own.ss_sp - 768];

	filler[0] = 1;
	burn(30);
	sink += filler[0];
}

static KEEP void in_handler(int number, siginfo_t *info, void *data)
{
	const ucontext_t *context = data;
	int disarms = own.ss_flags & AUTODISARM;

	CHECK(is_on_own(HERE) && is_on_own(info) && is_on_own(context) && info->si_signo == number);
	CHECK(context->uc_stack.ss_sp == own.ss_sp);
	CHECK(current_stack().ss_flags == (disarms ? SS_DISABLE : SS_ONSTACK));
	CHECK(disarms || (sigaltstack(&own, NULL) && errno == EPERM));
	burn_at_the_bottom();
	handled++;
}

static void fill_signal_stack(int flags)
{
	set_stack(ROOMY / 2, flags);
	handle(SIGUSR1, in_handler, 0);
	CHECK(!raise(SIGUSR1) && !raise(SIGUSR1) && handled == 2);
	CHECK(current_stack().ss_sp == own.ss_sp && current_stack().ss_flags == flags);
	check_unwritten(0, ROOMY);
	check_unwritten(ROOMY + own.ss_size, sizeof area);
}

static KEEP void full(void)
{
	fill_signal_stack(0);
}

static void disarming(void)
{
	fill_signal_stack(AUTODISARM);
}

static char *volatile depths[2];

static void note_depth(int number, siginfo_t *info, void *context)
{
	sigset_t mask;

	CHECK(!sigprocmask(SIG_BLOCK, NULL, &mask));
	CHECK(sigismember(&mask, number) && !sigismember(&mask, SIGTERM));
	depths[number == SIGUSR2] = HERE;
	burn(5);
}

static void raise_both_at_once(void)
{
	sigset_t both;

	sigemptyset(&both);
	sigaddset(&both, SIGUSR1);
	sigaddset(&both, SIGUSR2);
	CHECK(!sigprocmask(SIG_BLOCK, &both, NULL) && !raise(SIGUSR1) && !raise(SIGUSR2));
	CHECK(!sigprocmask(SIG_UNBLOCK, &both, NULL));
	CHECK(depths[1] < depths[0]);
}

/* Without a signal stack, they run on the thread's. */
static void nested(void)
{
	handle(SIGUSR1, note_depth, 0);
	handle(SIGUSR2, note_depth, 0);
	raise_both_at_once();
	CHECK(depths[0] < HERE && HERE - depths[1] < ROOMY);
	set_stack(ROOMY, 0);
	raise_both_at_once();
	CHECK(is_on_own(depths[0]) && is_on_own(depths[1]));
}

static void count(int number)
{
	handled++;
}

static void actions(void)
{
	struct sigaction action = { .sa_handler = count, .sa_flags = SA_ONSTACK | SA_RESETHAND },
			 seen;

	sigaddset(&action.sa_mask, SIGHUP);
	CHECK(!sigaction(SIGUSR1, &action, NULL));
	for (int round = 0; round < 2; round++) {
		CHECK(!sigaction(SIGUSR1, NULL, &seen));
		CHECK(seen.sa_handler == (round ? SIG_DFL : count) &&
		      !(seen.sa_flags & SA_SIGINFO));
		CHECK(sigismember(&seen.sa_mask, SIGHUP) && !sigismember(&seen.sa_mask, SIGINT));
		CHECK(round || (!raise(SIGUSR1) && handled == 1));
	}
	CHECK(!sigaction(SIGUSR1, &action, NULL) && signal(SIGUSR1, SIG_IGN) == count);
}

static sigjmp_buf before_overflow;

static void leave_overflow(int number, siginfo_t *info, void *context)
{
	CHECK(is_on_own(HERE));
	siglongjmp(before_overflow, 1);
}

static KEEP void overflow_stack(void)
{
	volatile char filler[512];

	filler[0] = 1;
	if (filler[0])
		overflow_stack();
	sink += filler[0];
}

static void *survive_overflows(void *unused)
{
	CHECK(!sigaltstack(&own, NULL));
	for (handled = 0; handled < 20; handled++)
		if (!sigsetjmp(before_overflow, 1))
			overflow_stack();
	return NULL;
}

/* The signal stack lies above the thread's, where a fortified jump asks the kernel about it. */
static void overflow(void)
{
	char above[ROOMY];
	pthread_t thread;

	own = (stack_t){ above, 0, sizeof above };
	handle(SIGSEGV, leave_overflow, 0);
	CHECK(!pthread_create(&thread, NULL, survive_overflows, NULL) &&
	      !pthread_join(thread, NULL));
	own.ss_sp = NULL;
}

static void clobber_registers(int number, siginfo_t *info, void *context)
{
	volatile double value = 3;

	value = value * value / 7;
	handled += is_on_own(HERE) ? 1 : -1000000;
}

static void registers(void)
{
	set_stack(ROOMY, 0);
	handle(SIGALRM, clobber_registers, 0);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
	while (handled < 500) {
		double sum = 0;

		for (int i = 0; i < 100000; i++)
			sum += 0.5;
		CHECK(sum == 50000 && handled >= 0);
	}
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
}

static void coroutine(void)
{
	ucontext_t caller, callee;

	memset(area, MARK, sizeof area);
	getcontext(&callee);
	callee.uc_stack = own = (stack_t){ area + ROOMY, 0, 8192 };
	callee.uc_link = &caller;
	makecontext(&callee, burn_at_the_bottom, 0);
	CHECK(!swapcontext(&caller, &callee));
	check_unwritten(0, ROOMY);
}

static void raw(void)
{
	memset(area, MARK, sizeof area);
	own = (stack_t){ area + ROOMY, 0, sysconf(_SC_MINSIGSTKSZ) + 256 };
	CHECK(!syscall(SYS_sigaltstack, &own, NULL));
	burn(30);
	check_unwritten(0, ROOMY);
}

/* This runs before any library's constructor. */
static void set_early(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "early")) {
		set_stack(ROOMY / 2, 0);
		handle(SIGUSR1, in_handler, 0);
	}
}
__attribute__((used, section(".preinit_array"))) static void (*preinit)(int, char **) = set_early;

static void early(void)
{
	burn(30);
	check_unwritten(0, sizeof area);
	CHECK(!raise(SIGUSR1) && handled == 1);
	check_unwritten(0, ROOMY);
}

#define CHOICE(name)                 \
	if (!strcmp(argv[1], #name)) \
	name()

int main(int argc, char **argv)
{
	CHOICE(unused);
	CHOICE(full);
	CHOICE(disarming);
	CHOICE(nested);
	CHOICE(actions);
	CHOICE(overflow);
	CHOICE(registers);
	CHOICE(coroutine);
	CHOICE(raw);
	CHOICE(early);
	return puts("ok") < 0;
}
