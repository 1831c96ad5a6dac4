/* Spends time where a tick in user mode cannot find it. The argument chooses how. Built as a
 * library, it works in its constructor. */
#define _GNU_SOURCE
#include <aio.h>
#include <err.h>
#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))
#define KEEP __attribute__((noinline))
#define FOR_MS(ms) for (long end = cpu_us() + (ms)*1000L; cpu_us() < end;)

enum {
	SIZE = 16 << 20
};

static volatile long sink;

static __attribute__((no_instrument_function)) long cpu_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static KEEP void compute(long ms)
{
	FOR_MS(ms)
	{
		for (int i = 0; i < 100000; i++)
			sink++;
	}
}

#ifdef LIBRARY

__attribute__((constructor)) static void set_up(void)
{
	compute(200);
	sink++;
}

#else

static KEEP void doze(void)
{
	syscall(SYS_nanosleep, &(struct timespec){ .tv_nsec = 100000000 }, NULL);
}

/* 0.5 s asleep and 0.2 s at work, with a wrapped call between them. */
static void sleeps(void)
{
	for (int i = 0; i < 5; i++) {
		doze();
		if (i % 2)
			close(dup(0));
		compute(40);
	}
}

static char *map(int flags)
{
	return mmap(NULL, SIZE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}

static KEEP void populate(void)
{
	FOR_MS(60)
	{
		munmap(map(MAP_POPULATE), SIZE);
	}
}

static KEEP void touch(void)
{
	FOR_MS(60)
	{
		volatile char *memory = map(0);

		madvise((char *)memory, SIZE, MADV_NOHUGEPAGE);
		for (size_t i = 0; i < SIZE / 8; i += 4096)
			memory[i] = 1;
		munmap((char *)memory, SIZE);
	}
}

/* 0.6 s in system calls, 0.6 s in page faults, and 0.2 s at work. */
static void kernel(void)
{
	for (int i = 0; i < 10; i++) {
		populate();
		compute(10);
		touch();
		compute(10);
	}
}

static volatile int restarted;

/* To restart a call, the kernel moves the thread back onto the instruction that made it. */
static void note_restart(int number, siginfo_t *info, void *context)
{
#if defined(__x86_64__)
	const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

	restarted += registers[REG_RCX] == registers[REG_RIP] + 2 && registers[REG_RAX] == SYS_read;
#endif
}

/* A thread that is much in the kernel, where each alarm must end the call that it finds. */
static void alarms(void)
{
	struct sigaction action = { .sa_sigaction = note_restart, .sa_flags = SA_SIGINFO };
	int ends[2];
	char byte;

	CHECK(!pipe(ends) && !sigaction(SIGALRM, &action, NULL));
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 50 }, { 0, 50 } }, NULL);
	FOR_MS(400)
	{
		CHECK(read(ends[0], &byte, 1) < 0 && errno == EINTR);
	}
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	CHECK(!restarted);
}

static sem_t notified;

static KEEP void on_timer(union sigval value)
{
	compute(100);
	CHECK(value.sival_ptr == &notified);
	sem_post(&notified);
}

static void timer(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD,
				  .sigev_value.sival_ptr = &notified };
	timer_t id;

	event.sigev_notify_function = on_timer;
	CHECK(!sem_init(&notified, 0, 0) && !timer_create(CLOCK_MONOTONIC, &event, &id));
	compute(100);
	CHECK(!timer_settime(id, 0, &(struct itimerspec){ .it_value.tv_nsec = 1 }, NULL));
	CHECK(!sem_wait(&notified));
}

static void aio(void)
{
	struct aiocb block = { .aio_fildes = 1,
			       .aio_buf = "",
			       .aio_sigevent.sigev_notify = SIGEV_NONE };

	CHECK(!aio_write(&block));
	compute(200);
}

#define CHOICE(name)                 \
	if (!strcmp(argv[1], #name)) \
	name()

int main(int argc, char **argv)
{
	CHOICE(sleeps);
	CHOICE(kernel);
	CHOICE(alarms);
	CHOICE(timer);
	CHOICE(aio);
	return 0;
}

#endif
