/* Changes directory, works and forks there, and ends inside a directory that it
 * has already removed. Both directories must hold only what it put there.
 * build: -finstrument-functions
 * status: 0
 * calls: work 200000
 * calls: save 2
 * io: outer.dat 0 3
 * io: inner.dat 0 3
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static volatile int done;

static void work(void)
{
	done++;
}

static void save(const char *name)
{
	int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0644);
	CHECK(write(fd, "abc", 3) == 3 && close(fd) == 0 && unlink(name) == 0);
	for (int i = 0; i < 100000; i++)
		work();
}

int main(void)
{
	int status, top = open(".", O_RDONLY | O_DIRECTORY);
	CHECK(mkdir("outer", 0755) == 0 && chdir("outer") == 0);
	save("outer.dat");
	CHECK(mkdir("inner", 0755) == 0 && chdir("inner") == 0);
	pid_t pid = fork();
	if (pid == 0) {
		save("inner.dat");
		exit(0);
	}
	CHECK(pid > 0 && waitpid(pid, &status, 0) == pid && status == 0);
	CHECK(unlinkat(top, "outer/inner", AT_REMOVEDIR) == 0);
	CHECK(unlinkat(top, "outer", AT_REMOVEDIR) == 0);
	puts("directories were empty");
	return 0;
}
