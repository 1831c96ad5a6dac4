/* Prints the CPU nanoseconds of a wrapped "call", or of taking and freeing a "block", made beneath
 * several frames. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
	ROUNDS = 200000,
	FRAMES = 8
};

static void *volatile block;

static __attribute__((noinline)) void repeat(int depth, int fd)
{
	if (depth > 1)
		repeat(depth - 1, fd);
	for (int i = 0; depth == 1 && i < ROUNDS; i++) {
		if (fd >= 0)
			lseek(fd, 0, SEEK_SET);
		else
			free(block = malloc(64));
	}
	block = NULL;
}

int main(int argc, char **argv)
{
	int fd = argc > 1 && !strcmp(argv[1], "call") ? open(argv[0], O_RDONLY) : -1;
	clock_t start = clock();

	repeat(FRAMES - 1, fd);
	return printf("%.1f\n", (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC / ROUNDS) < 0;
}
