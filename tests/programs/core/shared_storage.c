/* A task with this thread's memory and thread-local storage makes calls at the same time as it. */
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <sys/wait.h>

static char stack[1 << 18];

static __attribute__((noinline)) void in_task(void)
{
}

static __attribute__((noinline)) void in_creator(void)
{
}

static int task(void *unused)
{
	for (int i = 0; i < 200000; i++)
		in_task();
	return 0;
}

int main(void)
{
	int status = 1;

	clone(task, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL);
	for (int i = 0; i < 200000; i++)
		in_creator();
	wait(&status);
	return status;
}
