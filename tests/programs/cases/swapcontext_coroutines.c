/* Two coroutines on their own stacks yield from inside nested calls, so entries
 * and returns on the one thread do not nest.
 * build: -finstrument-functions
 * status: 0
 * calls: coroutine 2
 * calls: produce 200
 * calls: yield 200
 * calls: resume 202
 */
#include <err.h>
#include <stdio.h>
#include <ucontext.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static ucontext_t scheduler, task[2];
static char stacks[2][64 * 1024];
static int produced[2], finished;

static void yield(int id)
{
	CHECK(swapcontext(&task[id], &scheduler) == 0);
}
static void resume(int id)
{
	CHECK(swapcontext(&scheduler, &task[id]) == 0);
}

static void produce(int id)
{
	produced[id]++;
	yield(id);
}

static void coroutine(int id)
{
	for (int i = 0; i < 100; i++)
		produce(id);
	finished++;
}

int main(void)
{
	for (int id = 0; id < 2; id++) {
		CHECK(getcontext(&task[id]) == 0);
		task[id].uc_stack.ss_sp = stacks[id];
		task[id].uc_stack.ss_size = sizeof stacks[id];
		task[id].uc_link = &scheduler;
		makecontext(&task[id], (void (*)(void))coroutine, 1, id);
	}
	for (int turn = 0; turn < 202; turn++)
		resume(turn % 2);
	CHECK(finished == 2 && produced[0] == 100 && produced[1] == 100);
	puts("produced 200");
	return 0;
}
