/* Closes a descriptor in each way that libc offers, and has a call that is not wrapped hand out the
 * same number again. No byte may be charged to the file that had the number before.
 * build:
 * status: 0
 * io: before.dat 0 5
 * io: after.dat 0 7
 * io: first.out 0 3
 * io: second.out 0 4
 * io: third.out 0 5
 * io: gone.dat 0 2
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static int open_before(void)
{
	int fd = open("before.dat", O_WRONLY | O_CREAT | O_APPEND, 0644);

	CHECK(write(fd, "b", 1) == 1);
	return fd;
}

static void reuse(int fd)
{
	CHECK(syscall(SYS_openat, AT_FDCWD, "after.dat", O_WRONLY | O_CREAT | O_APPEND, 0644) ==
	      fd);
	CHECK(write(fd, "a", 1) == 1 && close(fd) == 0);
}

static void close_in_every_way(void)
{
	int fd = open_before();

	CHECK(close(fd) == 0);
	reuse(fd);
	CHECK(close_range(open_before(), ~0U, 0) == 0);
	reuse(fd);
	closefrom(open_before());
	reuse(fd);
	CHECK(fclose(fdopen(open_before(), "a")) == 0);
	reuse(fd);
	endmntent(fdopen(open_before(), "a"));
	reuse(fd);
	CHECK(closedir(fdopendir(open(".", O_RDONLY))) == 0);
	reuse(fd);

	FILE *command = popen("echo x", "r");
	CHECK(command && fileno(command) == fd && fgetc(command) == 'x' && pclose(command) == 0);
	reuse(fd);
}

static void redirect_stdout(void)
{
	CHECK(freopen("first.out", "w", stdout) && printf("%d", 123) == 3 && fflush(stdout) == 0);
	CHECK(dup2(creat("second.out", 0644), 1) == 1 && printf("%d", 1234) == 4);
	CHECK(freopen("third.out", "w", stdout) && printf("%d", 12345) == 5 && fflush(stdout) == 0);
}

static void share_unlinked_file(void)
{
	int fd = creat("gone.dat", 0644), status;

	CHECK(unlink("gone.dat") == 0);

	pid_t child = fork();
	CHECK(write(fd, "g", 1) == 1);
	if (!child)
		_exit(0);
	CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(void)
{
	closefrom(3);
	close_in_every_way();
	redirect_stdout();
	share_unlinked_file();
	return 0;
}
