/* Programs that a sampler could harm. The argument chooses one; each prints "ok" if all is well. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))
#define KEEP __attribute__((noinline))

static volatile long sink;

static long cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#define FOR_MS(ms) for (long end = cpu_ms() + (ms); cpu_ms() < end;)

static KEEP void burn(long ms)
{
	FOR_MS(ms)
	{
		for (int i = 0; i < 50000; i++)
			sink++;
	}
}

static void count_signal(int number)
{
	sink++;
}

/* Blocks every signal, and then finds none waiting. */
static void *blocked_thread(void *unused)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, NULL);
	burn(50);
	CHECK(sigtimedwait(&all, NULL, &(struct timespec){ 0 }) < 0 && errno == EAGAIN);
	return NULL;
}

static void *idle_thread(void *unused)
{
	for (;;)
		pause();
}

static void signals(void)
{
	struct sigaction action;
	pthread_t thread;
	stack_t stack;

	for (int number = 1; number <= SIGRTMAX; number++) {
		CHECK(sigaction(number, NULL, &action) || action.sa_handler == SIG_DFL ||
		      action.sa_handler == SIG_IGN);
		(void)signal(number, SIG_DFL);
	}
	CHECK(!sigaltstack(NULL, &stack) && stack.ss_flags == SS_DISABLE);
	CHECK(!pthread_create(&thread, NULL, blocked_thread, NULL) && !pthread_join(thread, NULL));
	/* glibc passes this on to the other thread by the signal that ticks arrive by. */
	CHECK(!pthread_create(&thread, NULL, idle_thread, NULL) && !setgid(getgid()));
	for (int i = 0; i < 30; i++) {
		burn(1);
		CHECK(!nanosleep(&(struct timespec){ .tv_nsec = 1500000 }, NULL));
	}
	(void)signal(SIGPROF, count_signal);
	sink = 0;
	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value = { 0, 1000 } }, NULL);
	while (!sink)
		continue;
}

static void *open_nothing(void *unused)
{
	burn(2);
	return NULL;
}

static void descriptors(void)
{
	pthread_t thread;

	for (int fd = 3; fd < 8192; fd++)
		CHECK(fcntl(fd, F_GETFD) < 0);
	for (int round = 0; round < 20; round++) {
		CHECK(!pthread_create(&thread, NULL, open_nothing, NULL));
		while (pthread_tryjoin_np(thread, NULL))
			CHECK(dup(0) == 3 && !close(3));
	}
}

static int visit_object(struct dl_phdr_info *info, size_t size, void *data)
{
	return 0;
}

static void *load_and_allocate(void *unused)
{
	FOR_MS(150)
	{
		void *library = dlopen("libm.so.6", RTLD_NOW);
		void *volatile block = malloc(100000);

		CHECK(library && !dlclose(library));
		dl_iterate_phdr(visit_object, NULL);
		free(block);
	}
	return NULL;
}

static void loader(void)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, load_and_allocate, NULL));
	load_and_allocate(NULL);
	CHECK(!pthread_join(thread, NULL));
}

static void binding(void)
{
	FOR_MS(50)
	{
		for (int i = 0; i < 100; i++)
			sink += sysconf(_SC_PAGESIZE);
	}
}

static KEEP void in_child(void)
{
	burn(50);
	sink++;
}

static void children(void)
{
	int status;

	burn(10);
	if (!fork()) {
		in_child();
		execlp("true", "true", NULL);
		_exit(1);
	}
	CHECK(wait(&status) > 0 && status == 0);
}

static KEEP void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		burn(30);
	sink++;
}

static KEEP void in_handler(int number)
{
	burn(30);
	sink++;
}

/* gcc realigns this frame through another register. */
static KEEP void realigned(int count)
{
	volatile char varying[count], aligned[64] __attribute__((aligned(64)));

	varying[0] = aligned[0] = 1;
	burn(30);
	sink += varying[0] + aligned[0];
}

static KEEP void frames(void)
{
	(void)signal(SIGUSR1, in_handler);
	(void)raise(SIGUSR1);
	realigned((int)(sink & 7) + 1);
	recurse(1000);
	sink++;
}

/* Leaves less of its stack than a signal's frame takes. */
static void *fill_stack(void *unused)
{
	pthread_attr_t attributes;
	void *lowest;
	size_t size;

	CHECK(!pthread_getattr_np(pthread_self(), &attributes));
	CHECK(!pthread_attr_getstack(&attributes, &lowest, &size));
	burn(1);

	volatile char filler[(char *)&size - (char *)lowest - 768];
	filler[0] = 1;
	burn(30);
	sink += filler[0];
	return NULL;
}

static void full_stack(void)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, fill_stack, NULL) && !pthread_join(thread, NULL));
}

/* Runs a command as a container does that forbids perf events. */
static void deny_perf(char **command)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, rules }));
	execvp(command[0], command);
	err(1, "%s", command[0]);
}

#define CHOICE(name)                 \
	if (!strcmp(argv[1], #name)) \
	name()

int main(int argc, char **argv)
{
	if (argc > 2)
		deny_perf(argv + 1);
	CHOICE(signals);
	CHOICE(descriptors);
	CHOICE(loader);
	CHOICE(binding);
	CHOICE(children);
	CHOICE(frames);
	CHOICE(full_stack);
	return puts("ok") < 0;
}
