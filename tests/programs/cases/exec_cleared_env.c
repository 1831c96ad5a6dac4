/* Survives one failed exec, then replaces itself with a new copy whose
 * environment holds a single variable.
 * build: -finstrument-functions
 * status: 0
 * calls: before_exec 20
 * calls: after_exec 7
 * io: before.dat 0 20
 * io: after.dat 0 7
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static void before_exec(int fd)
{
	CHECK(write(fd, "b", 1) == 1);
}
static void after_exec(int fd)
{
	CHECK(write(fd, "a", 1) == 1);
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		CHECK(getenv("KEPT") && !getenv("DROPPED"));
		int fd = open("after.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644);
		for (int i = 0; i < 7; i++)
			after_exec(fd);
		puts("second image");
		return 0;
	}
	char *args[] = { argv[0], "again", NULL }, *env[] = { "KEPT=1", NULL };
	int fd = open("before.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644);
	CHECK(setenv("DROPPED", "1", 1) == 0);
	for (int i = 0; i < 10; i++)
		before_exec(fd);
	CHECK(execve("./no-such-program", args, env) == -1 && errno == ENOENT);
	for (int i = 0; i < 10; i++)
		before_exec(fd);
	CHECK(clearenv() == 0);
	execve("/proc/self/exe", args, env);
	err(1, "execve");
}
