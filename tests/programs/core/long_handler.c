/* A timer's handler fills several chunks each time that it interrupts a loop of tiny calls. Prints
 * the calls of both. */
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

static volatile long interruptions, steps;

static __attribute__((noinline)) void step(void)
{
	steps++;
}

static __attribute__((noinline)) void handled(void)
{
	__asm__ volatile("");
}

static void arm(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = { 0, 100 } }, NULL);
}

static void on_timer(int signal)
{
	for (int i = 0; i < 20000; i++)
		handled();
	if (++interruptions < 60)
		arm();
}

int main(void)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_timer }, NULL);
	arm();
	while (interruptions < 60)
		step();
	printf("%ld %ld\n", steps, interruptions * 20000);
}
