/* Jumps out of a ten-deep recursion 10,000 times, so most calls never return
 * although the real stack stays shallow.
 * build: -finstrument-functions
 * status: 0
 * calls: attempt 10000
 * calls: descend 100000
 * calls: afterwards 1
 */
#include <err.h>
#include <setjmp.h>
#include <stdio.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static jmp_buf recover;
static volatile int fail = 1;

static void descend(int levels)
{
	if (levels > 1)
		descend(levels - 1);
	else if (fail)
		longjmp(recover, 1);
}

static int attempt(void)
{
	if (setjmp(recover))
		return 1;
	descend(10);
	return 0;
}

static void afterwards(int jumps)
{
	printf("jumped %d times\n", jumps);
}

int main(void)
{
	int jumps = 0;
	for (int i = 0; i < 10000; i++)
		jumps += attempt();
	CHECK(jumps == 10000);
	afterwards(jumps);
	return 0;
}
