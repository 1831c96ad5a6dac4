/* Runs 500 coroutines, one after another. Each yields once from inside a call. */
#include <ucontext.h>

static ucontext_t scheduler, task;
static char stack[1 << 16];

static void yield(void)
{
	swapcontext(&task, &scheduler);
}

static void body(void)
{
	yield();
}

static void resume(void)
{
	swapcontext(&scheduler, &task);
}

int main(void)
{
	for (int i = 0; i < 500; i++) {
		getcontext(&task);
		task.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
		task.uc_link = &scheduler;
		makecontext(&task, body, 0);
		resume();
		resume();
	}
}
