/* One coroutine yields inside a call while another sleeps for 0.5 s. With an argument, they then
 * switch a million times with no call between. */
#include <ucontext.h>
#include <unistd.h>

static ucontext_t scheduler, tasks[2];
static char stacks[2][1 << 16];
static int switches;

static void brief(void)
{
	for (int i = 0; i <= switches; i++)
		swapcontext(&tasks[0], &scheduler);
}

static void slow(void)
{
	usleep(500000);
}

static void schedule(void)
{
	swapcontext(&scheduler, &tasks[0]);
	swapcontext(&scheduler, &tasks[1]);
	for (int i = 0; i <= switches; i++)
		swapcontext(&scheduler, &tasks[0]);
}

int main(int argc, char **argv)
{
	switches = argc > 1 ? 500000 : 0;
	for (int i = 0; i < 2; i++) {
		getcontext(&tasks[i]);
		tasks[i].uc_stack = (stack_t){ .ss_sp = stacks[i], .ss_size = sizeof stacks[i] };
		tasks[i].uc_link = &scheduler;
		makecontext(&tasks[i], i ? slow : brief, 0);
	}
	schedule();
	return 0;
}
