/* Runs a copy of itself through posix_spawn, system and popen, and checks each
 * exit status and the exact text that comes back through the pipe.
 * build: -finstrument-functions
 * status: 0
 * calls: in_child 3
 * calls: in_parent 3
 * io: child.dat 0 3
 * io: parent.dat 0 3
 */
#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

extern char **environ;

static void mark(const char *name)
{
	int fd = open(name, O_WRONLY | O_CREAT | O_APPEND, 0644);
	CHECK(write(fd, "x", 1) == 1 && close(fd) == 0);
}

static void in_child(void)
{
	mark("child.dat");
}

static void in_parent(int status)
{
	CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 5);
	mark("parent.dat");
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		in_child();
		if (strcmp(argv[1], "talk") == 0)
			puts("hello");
		return 5;
	}
	char self[4096] = "", reply[256] = "", *args[] = { self, "quiet", NULL };
	pid_t pid;
	int status;
	CHECK(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
	CHECK(setenv("SELF", self, 1) == 0);
	CHECK(posix_spawn(&pid, self, NULL, NULL, args, environ) == 0);
	CHECK(waitpid(pid, &status, 0) == pid);
	in_parent(status);
	in_parent(system("\"$SELF\" quiet"));
	FILE *p = popen("\"$SELF\" talk 2>&1", "r");
	CHECK(p && fread(reply, 1, sizeof reply - 1, p) > 0);
	in_parent(pclose(p));
	CHECK(strcmp(reply, "hello\n") == 0);
	puts("ran 3");
	return 0;
}
