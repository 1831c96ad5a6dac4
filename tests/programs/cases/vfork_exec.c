/* Starts copies of itself with vfork and exec, redirecting their output first.
 * One exec fails, so that child calls _exit while sharing the parent's memory.
 * What the copies write to their inherited standard output counts under child.dat.
 * build: -finstrument-functions
 * status: 0
 * calls: launch 4
 * calls: in_child 3
 * calls: in_parent 4
 * io: child.dat 0 15
 * io: parent.dat 0 4
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static int parent_fd, child_fd;

static void in_child(void)
{
	CHECK(write(1, "child", 5) == 5);
}
static void in_parent(void)
{
	CHECK(write(parent_fd, "p", 1) == 1);
}

static int launch(const char *path)
{
	char *args[] = { "child", "child", NULL };
	int status;
	pid_t pid = vfork();
	if (pid == 0) {
		/* NOLINTBEGIN(clang-analyzer-unix.Vfork): real programs do this. */
		dup2(child_fd, 1);
		close(parent_fd);
		execv(path, args);
		_exit(127);
		/* NOLINTEND(clang-analyzer-unix.Vfork) */
	}
	CHECK(pid > 0 && waitpid(pid, &status, 0) == pid && WIFEXITED(status));
	return WEXITSTATUS(status);
}

int main(int argc, char **argv)
{
	(void)argv;
	if (argc > 1) {
		in_child();
		return 0;
	}
	parent_fd = open("parent.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644);
	child_fd = open("child.dat", O_WRONLY | O_CREAT | O_TRUNC, 0644);
	CHECK(launch("./no-such-program") == 127);
	in_parent();
	for (int i = 0; i < 3; i++) {
		CHECK(launch("/proc/self/exe") == 0);
		in_parent();
	}
	CHECK(lseek(child_fd, 0, SEEK_END) == 15);
	puts("launched 4");
	return 0;
}
