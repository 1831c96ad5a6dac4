/* Writes a file and then sends itself SIGKILL, so no clean-up code runs.
 * build: -finstrument-functions
 * status: 137
 * calls: work 1000
 * calls: end_it 1
 * io: out.dat 0 1000
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static void work(int fd)
{
	CHECK(write(fd, "x", 1) == 1);
}
static void end_it(void)
{
	kill(getpid(), SIGKILL);
}

int main(void)
{
	int fd = open("out.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644);
	for (int i = 0; i < 1000; i++)
		work(fd);
	puts("sending signal 9");
	fflush(stdout);
	end_it();
	return 1;
}
