/* Holds 200 MiB for an instant, and then computes without them. */
#include <stdlib.h>
#include <time.h>

static void *volatile block;

int main(void)
{
	block = malloc(200 << 20);
	free(block);
	while (clock() < CLOCKS_PER_SEC / 2)
		;
	return 0;
}
