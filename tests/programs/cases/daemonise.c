/* Detaches with a double fork and setsid. The first process exits once the
 * daemon reports ready; the daemon does its last work 0.2 seconds later.
 * build: -finstrument-functions
 * status: 0
 * calls: start_up 50
 * calls: linger 20
 * io: daemon.log 0 70
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(c) ((c) ? (void)0 : errx(1, "line %d: %s", __LINE__, #c))

static void start_up(int fd)
{
	CHECK(write(fd, "s", 1) == 1);
}
static void linger(int fd)
{
	CHECK(write(fd, "l", 1) == 1);
}

static void run_daemon(int ready)
{
	int null = open("/dev/null", O_RDWR);
	for (int fd = 0; fd < 3; fd++)
		CHECK(dup2(null, fd) == fd);
	umask(077);
	mkdir("run", 0700);
	CHECK(chdir("run") == 0);
	int log = open("daemon.log", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	for (int i = 0; i < 50; i++)
		start_up(log);
	CHECK(write(ready, "!", 1) == 1 && close(ready) == 0);
	usleep(200000);
	for (int i = 0; i < 20; i++)
		linger(log);
}

int main(void)
{
	int ready[2], status;
	char c;
	CHECK(pipe(ready) == 0);
	pid_t pid = fork();
	if (pid == 0) {
		CHECK(close(ready[0]) == 0 && setsid() > 0 && (pid = fork()) >= 0);
		if (pid > 0)
			_exit(0);
		run_daemon(ready[1]);
		exit(0);
	}
	CHECK(pid > 0 && close(ready[1]) == 0);
	CHECK(waitpid(pid, &status, 0) == pid && status == 0);
	CHECK(read(ready[0], &c, 1) == 1);
	puts("daemon ready");
	return 0;
}
