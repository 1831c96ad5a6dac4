/* A 100 microsecond timer interrupts a loop of tiny calls and writes, and its
 * handler writes too. The last line of output is the number of ticks handled.
 * build: -finstrument-functions
 * status: 0
 * calls: step 500000
 * calls: on_tick stdout
 * io: loop.dat 0 20000
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static volatile sig_atomic_t ticks;
static volatile long steps;
static int tick_fd;

static void step(void)
{
	steps++;
}

static void on_tick(int sig)
{
	int saved = errno;
	if (sig != SIGALRM || write(tick_fd, "t", 1) != 1)
		_exit(1);
	ticks++;
	errno = saved;
}

int main(void)
{
	struct sigaction sa = { .sa_handler = on_tick, .sa_flags = SA_RESTART };
	struct itimerval fast = { { 0, 100 }, { 0, 100 } }, off = { { 0, 0 }, { 0, 0 } };
	int fd = open("loop.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644);
	tick_fd = open("ticks.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644);
	CHECK(sigaction(SIGALRM, &sa, NULL) == 0);
	CHECK(setitimer(ITIMER_REAL, &fast, NULL) == 0);
	for (int i = 0; i < 500000; i++) {
		step();
		if (i % 25 == 0)
			CHECK(write(fd, "x", 1) == 1);
	}
	while (ticks == 0)
		pause();
	CHECK(setitimer(ITIMER_REAL, &off, NULL) == 0);
	signal(SIGALRM, SIG_IGN);
	CHECK(steps == 500000 && lseek(tick_fd, 0, SEEK_END) == ticks);
	printf("%d\n", (int)ticks);
	return 0;
}
