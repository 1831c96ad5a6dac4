/* Leaves through _exit from a nested call, so neither its atexit handler nor
 * the flush of a pending stdio buffer may happen.
 * build: -finstrument-functions
 * status: 3
 * calls: work 1000
 * calls: leave 1
 * io: out.dat 0 1000
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static void must_not_run(void)
{
	_exit(1);
}
static void work(int fd)
{
	CHECK(write(fd, "x", 1) == 1);
}
static void leave(void)
{
	_exit(3);
}

int main(void)
{
	int fd = open("out.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644);
	CHECK(atexit(must_not_run) == 0);
	for (int i = 0; i < 1000; i++)
		work(fd);
	puts("leaving");
	fflush(stdout);
	fputs("this text stays in the buffer", stdout);
	leave();
	return 1;
}
