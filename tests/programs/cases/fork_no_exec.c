/* Does some work, then forks three children that carry on without exec and
 * share one open file with the parent.
 * build: -finstrument-functions
 * status: 0
 * calls: before_fork 100
 * calls: in_child 30
 * calls: after_fork 5
 * io: shared.dat 0 135
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static int fd;

static void before_fork(void)
{
	CHECK(write(fd, "b", 1) == 1);
}
static void in_child(void)
{
	CHECK(write(fd, "c", 1) == 1);
}
static void after_fork(void)
{
	CHECK(write(fd, "a", 1) == 1);
}

int main(void)
{
	fd = open("shared.dat", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0644);
	CHECK(fd >= 0);
	for (int i = 0; i < 100; i++)
		before_fork();
	for (int child = 0; child < 3; child++) {
		pid_t pid = fork();
		CHECK(pid >= 0);
		if (pid == 0) {
			for (int i = 0; i < 10; i++)
				in_child();
			exit(0);
		}
	}
	int status, reaped = 0;
	for (; wait(&status) > 0; reaped++)
		CHECK(status == 0);
	CHECK(reaped == 3);
	for (int i = 0; i < 5; i++)
		after_fork();
	CHECK(lseek(fd, 0, SEEK_END) == 135);
	puts("reaped 3");
	return 0;
}
